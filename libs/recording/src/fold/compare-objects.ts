import { isJsonObject, type JsonValue } from '#core';
import {
  canonicalJson,
  deposedKey,
  equalIgnoringOrder,
  identifyingId,
  idOf,
  isTainted,
  sameBytes,
  StoredObject,
  type DraftObject,
} from '#terraform';

/** Undefined when it has no id, or one that the provider gives to every object of its type. */
export function distinctIdOf({ instance }: DraftObject): string | undefined {
  return identifyingId(idOf(instance.attributes));
}

export function haveSameId(a: DraftObject, b: DraftObject): boolean {
  return distinctIdOf(a) !== undefined && distinctIdOf(a) === distinctIdOf(b);
}

/** Nearly all objects of two versions have the same bytes, and so need not be parsed. */
export function haveSameAttributes(a: DraftObject, b: DraftObject): boolean {
  const isCopy =
    a instanceof StoredObject &&
    b instanceof StoredObject &&
    sameBytes(a.state.bytes, a.entry, b.state.bytes, b.entry);
  return isCopy || equalIgnoringOrder(a.instance.attributes, b.instance.attributes);
}

/** Whether both stand for one real object. A refresh may have changed its values, so an id decides if there is one. */
export function isSameObject(a: DraftObject, b: DraftObject | undefined): boolean {
  if (!b) return false;
  return distinctIdOf(a) === undefined ? haveSameAttributes(a, b) : haveSameId(a, b);
}

/** Deposed keys are random, so only being deposed counts. */
export function haveSameContent(a: DraftObject, b: DraftObject): boolean {
  return (
    (deposedKey(a) === undefined) === (deposedKey(b) === undefined) &&
    isTainted(a) === isTainted(b) &&
    haveSameAttributes(a, b)
  );
}

export function allHaveSameContent(a: readonly DraftObject[], b: readonly DraftObject[]): boolean {
  return a.length === b.length && a.every((object) => b.some((other) => haveSameContent(object, other)));
}

const isUnset = (value: JsonValue | undefined): boolean =>
  value === undefined || value === null || value === '';

/**
 * Whether two objects have different values where both have one. An id is unique only in its own collection,
 * region or account, so this tells apart two objects with one id. An import often lacks what cannot be read back.
 */
export function contradict(a: JsonValue | undefined, b: JsonValue | undefined): boolean {
  if (isUnset(a) || isUnset(b)) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    // The items of a set come in any order.
    return b.length > 0 && a.some((item) => b.every((other) => contradict(item, other)));
  }
  if (isJsonObject(a) && isJsonObject(b))
    return Object.entries(a).some(([name, value]) => Object.hasOwn(b, name) && contradict(value, b[name]));
  return canonicalJson(a) !== canonicalJson(b);
}
