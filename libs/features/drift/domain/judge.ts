import { isJsonObject, jsonEqual, ownValue, type JsonValue } from '#core';
import { canonicalJson, embeddedJson, isPlaceholder, type FieldPath, type Unreadables } from '#terraform';
import type { Observation } from './events.js';
import { printedCollection } from './printed-collection.js';

/** Items that hold placeholders are paired by trying each against each. Past this many, the list has changed. */
const MAX_LOOSELY_PAIRED = 50;

export type DifferenceKind = 'deleted' | 'changed' | 'placeholder' | 'order-only' | 'formatting';

const BY_WEIGHT: readonly DifferenceKind[] = [
  'deleted',
  'changed',
  'placeholder',
  'order-only',
  'formatting',
];

type Maybe = JsonValue | undefined;

export interface Judgement {
  readonly path: FieldPath;
  readonly kind: DifferenceKind;
}

export function isReal(kind: DifferenceKind): boolean {
  return kind === 'changed' || kind === 'deleted';
}

export function isHarmless(judgements: readonly Judgement[]): boolean {
  return !judgements.some(({ kind }) => isReal(kind));
}

/** The kind of a whole finding: that of its weightiest attribute. */
export function overallKind(judgements: readonly Judgement[]): DifferenceKind {
  return BY_WEIGHT.find((kind) => judgements.some((judgement) => judgement.kind === kind)) ?? 'formatting';
}

function isEmpty(value: Maybe): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isJsonObject(value) ? Object.keys(value).length === 0 : (value ?? '') === '';
}

/** Text that is equal for values that differ only in order and formatting. */
export function essenceOf(value: Maybe, depth = 0): string {
  const inner = typeof value === 'string' ? (embeddedJson(value, depth) ?? value) : value;
  if (isEmpty(inner)) return '';
  if (Array.isArray(inner))
    return `[${inner
      .map((item) => essenceOf(item, depth + 1))
      .sort()
      .join()}]`;
  if (!isJsonObject(inner)) return canonicalJson(inner);
  const members = Object.entries(inner).filter(([, member]) => !isEmpty(member));
  return `{${members
    .map(([key, member]) => `${JSON.stringify(key)}:${essenceOf(member, depth + 1)}`)
    .sort()
    .join()}}`;
}

/** The items of `list` that `other` has no equal for. Duplicates count. */
function unmatched(list: JsonValue[], other: JsonValue[]): JsonValue[] {
  const counts = new Map<string, number>();
  for (const essence of other.map((item) => essenceOf(item)))
    counts.set(essence, (counts.get(essence) ?? 0) + 1);
  return list.filter((item) => {
    const essence = essenceOf(item);
    const count = counts.get(essence) ?? 0;
    counts.set(essence, count - 1);
    return count <= 0;
  });
}

function isReordering(before: JsonValue[], after: JsonValue[], unreadables: Unreadables): boolean {
  const [gone, added] = [unmatched(before, after), unmatched(after, before)];
  if (gone.length > MAX_LOOSELY_PAIRED) return false;
  return gone.every((item) => {
    const partner = added.findIndex((candidate) => isHarmless(judge(item, candidate, unreadables)));
    return partner !== -1 && added.splice(partner, 1).length > 0;
  });
}

function judgeLists(
  before: JsonValue[],
  after: JsonValue[],
  unreadables: Unreadables,
  path: FieldPath,
): Judgement[] {
  if (before.length !== after.length) return [{ path, kind: 'changed' }];
  const inPlace = before.flatMap((item, index) => judge(item, after[index], unreadables, [...path, index]));
  if (isHarmless(inPlace) || before.length === 1) return inPlace;
  return [{ path, kind: isReordering(before, after, unreadables) ? 'order-only' : 'changed' }];
}

function judgeTexts(before: string, after: string, unreadables: Unreadables, path: FieldPath): Judgement[] {
  const [oldJson, newJson] = [embeddedJson(before, path.length), embeddedJson(after, path.length)];
  if (oldJson !== undefined && newJson !== undefined) {
    const inside = judge(oldJson, newJson, unreadables, path);
    return inside.length > 0 ? inside : [{ path, kind: 'formatting' }];
  }
  const [oldItems, newItems] = [printedCollection(before), printedCollection(after)];
  const inside = oldItems && newItems ? judge(oldItems, newItems, unreadables) : [];
  return [{ path, kind: inside.length > 0 ? overallKind(inside) : 'changed' }];
}

/** Where two values differ, and whether it matters. */
export function judge(
  before: Maybe,
  after: Maybe,
  unreadables: Unreadables,
  path: FieldPath = [],
): Judgement[] {
  if (jsonEqual(before, after)) return [];
  if (isEmpty(before) && isEmpty(after)) return [{ path, kind: 'formatting' }];
  // A secret that is gone, or there for the first time, is a real change even if it is masked.
  const masked =
    !isEmpty(before) && !isEmpty(after) && [before, after].some((value) => isPlaceholder(value, unreadables));
  const isCopy = unreadables.kept.some(
    ({ name, value }) => name === path.at(-1) && [before, after].some((side) => jsonEqual(side, value)),
  );
  if (masked || isCopy) return [{ path, kind: 'placeholder' }];

  if (typeof before === 'string' && typeof after === 'string')
    return judgeTexts(before, after, unreadables, path);
  if (Array.isArray(before) && Array.isArray(after)) return judgeLists(before, after, unreadables, path);
  if (!isJsonObject(before) || !isJsonObject(after)) return [{ path, kind: 'changed' }];
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  return keys.flatMap((key) =>
    judge(ownValue(before, key), ownValue(after, key), unreadables, [...path, key]),
  );
}

export function judgeDrift({
  before,
  after,
  unreadables,
}: Pick<Observation, 'before' | 'after' | 'unreadables'>): Judgement[] {
  return after === null ? [{ path: [], kind: 'deleted' }] : judge(before, after, unreadables);
}
