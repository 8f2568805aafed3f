import { isJsonObject, jsonEqual, ownValue, type JsonValue } from '#core';
import {
  embeddedJson,
  isEmptyValue,
  isPlaceholder,
  unorderedText,
  type FieldPath,
  type WriteOnlyValues,
} from '#terraform';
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

/** The items of `list` that `other` has no equal for. Duplicates count. */
function unmatched(list: JsonValue[], other: JsonValue[]): JsonValue[] {
  const counts = new Map<string, number>();
  for (const text of other.map((item) => unorderedText(item))) counts.set(text, (counts.get(text) ?? 0) + 1);
  return list.filter((item) => {
    const text = unorderedText(item);
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0;
  });
}

function isReordering(before: JsonValue[], after: JsonValue[], writeOnly: WriteOnlyValues): boolean {
  const [gone, added] = [unmatched(before, after), unmatched(after, before)];
  if (gone.length > MAX_LOOSELY_PAIRED) return false;
  return gone.every((item) => {
    const partner = added.findIndex((candidate) => isHarmless(judge(item, candidate, writeOnly)));
    return partner !== -1 && added.splice(partner, 1).length > 0;
  });
}

function judgeLists(
  before: JsonValue[],
  after: JsonValue[],
  writeOnly: WriteOnlyValues,
  path: FieldPath,
): Judgement[] {
  if (before.length !== after.length) return [{ path, kind: 'changed' }];
  const inPlace = before.flatMap((item, index) => judge(item, after[index], writeOnly, [...path, index]));
  if (isHarmless(inPlace) || before.length === 1) return inPlace;
  return [{ path, kind: isReordering(before, after, writeOnly) ? 'order-only' : 'changed' }];
}

function judgeTexts(before: string, after: string, writeOnly: WriteOnlyValues, path: FieldPath): Judgement[] {
  const [oldJson, newJson] = [embeddedJson(before, path.length), embeddedJson(after, path.length)];
  if (oldJson !== undefined && newJson !== undefined) {
    const inside = judge(oldJson, newJson, writeOnly, path);
    return inside.length > 0 ? inside : [{ path, kind: 'formatting' }];
  }
  const [oldItems, newItems] = [printedCollection(before), printedCollection(after)];
  const inside = oldItems && newItems ? judge(oldItems, newItems, writeOnly) : [];
  return [{ path, kind: inside.length > 0 ? overallKind(inside) : 'changed' }];
}

/** Where two values differ, and whether it matters. */
export function judge(
  before: Maybe,
  after: Maybe,
  writeOnly: WriteOnlyValues,
  path: FieldPath = [],
): Judgement[] {
  if (jsonEqual(before, after)) return [];
  if (isEmptyValue(before) && isEmptyValue(after)) return [{ path, kind: 'formatting' }];
  // A secret that is gone, or there for the first time, is a real change even if it is masked.
  const masked =
    !isEmptyValue(before) &&
    !isEmptyValue(after) &&
    [before, after].some((value) => isPlaceholder(value, writeOnly));
  const isCopy = writeOnly.kept.some(
    ({ name, value }) => name === path.at(-1) && [before, after].some((side) => jsonEqual(side, value)),
  );
  if (masked || isCopy) return [{ path, kind: 'placeholder' }];

  if (typeof before === 'string' && typeof after === 'string')
    return judgeTexts(before, after, writeOnly, path);
  if (Array.isArray(before) && Array.isArray(after)) return judgeLists(before, after, writeOnly, path);
  if (!isJsonObject(before) || !isJsonObject(after)) return [{ path, kind: 'changed' }];
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  return keys.flatMap((key) => judge(ownValue(before, key), ownValue(after, key), writeOnly, [...path, key]));
}

export function judgeDrift(drift: Pick<Observation, 'before' | 'after' | 'unreadables'>): Judgement[] {
  const { before, after } = drift;
  return after === null ? [{ path: [], kind: 'deleted' }] : judge(before, after, drift.unreadables);
}
