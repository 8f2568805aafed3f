import { isJsonObject, type JsonValue } from '#core';
import { canonicalJson } from '#terraform';

const saysNothing = (value: JsonValue | undefined): boolean =>
  value === undefined || value === null || value === '';

/**
 * Whether two objects have different values where both have one. An id is unique only in its own collection,
 * region or account, so this is what tells namesakes apart. An import often lacks what cannot be read back.
 */
export function contradict(a: JsonValue | undefined, b: JsonValue | undefined): boolean {
  if (saysNothing(a) || saysNothing(b)) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    // The items of a set come in any order.
    return b.length > 0 && a.some((item) => b.every((other) => contradict(item, other)));
  }
  if (isJsonObject(a) && isJsonObject(b))
    return Object.entries(a).some(([name, value]) => Object.hasOwn(b, name) && contradict(value, b[name]));
  return canonicalJson(a) !== canonicalJson(b);
}
