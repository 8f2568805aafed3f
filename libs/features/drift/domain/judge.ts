import { isJsonObject, jsonEqual, ownValue, type JsonValue } from '#core';
import {
  ANY_KEY,
  embeddedJson,
  isEmptyValue,
  isPlaceholder,
  parsePathPattern,
  unorderedText,
  type FieldPath,
  type PathPattern,
  type WriteOnlyValues,
} from '#terraform';
import type { HarmlessPath, Observation } from './events.js';
import { printedCollection } from './printed-collection.js';

/** Items that hold placeholders are paired by trying each against each. Past this many, the list has changed. */
const MAX_LOOSELY_PAIRED = 50;

export type DifferenceKind =
  'deleted' | 'changed' | 'placeholder' | 'order-only' | 'ignored' | 'computed' | 'formatting';

const BY_WEIGHT: readonly DifferenceKind[] = [
  'deleted',
  'changed',
  'placeholder',
  'order-only',
  'ignored',
  'computed',
  'formatting',
];

type Maybe = JsonValue | undefined;

/** What makes a difference harmless, besides its own shape. */
export interface Hints extends WriteOnlyValues {
  readonly harmless?: readonly { readonly pattern: PathPattern; readonly kind: HarmlessPath['kind'] }[];
}

export function fits(path: FieldPath, pattern: PathPattern): boolean {
  return pattern.length <= path.length && pattern.every((step, at) => step === ANY_KEY || step === path[at]);
}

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
export function unmatched(list: JsonValue[], other: JsonValue[]): JsonValue[] {
  const counts = new Map<string, number>();
  for (const text of other.map((item) => unorderedText(item))) counts.set(text, (counts.get(text) ?? 0) + 1);
  return list.filter((item) => {
    const text = unorderedText(item);
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0;
  });
}

function isReordering(before: JsonValue[], after: JsonValue[], hints: Hints, path: FieldPath): boolean {
  const [gone, added] = [unmatched(before, after), unmatched(after, before)];
  if (gone.length > MAX_LOOSELY_PAIRED) return false;
  return gone.every((item) => {
    const partner = added.findIndex((candidate) => isHarmless(judge(item, candidate, hints, [...path, 0])));
    return partner !== -1 && added.splice(partner, 1).length > 0;
  });
}

function judgeLists(before: JsonValue[], after: JsonValue[], hints: Hints, path: FieldPath): Judgement[] {
  if (before.length !== after.length) return [{ path, kind: 'changed' }];
  const inPlace = before.flatMap((item, index) => judge(item, after[index], hints, [...path, index]));
  if (isHarmless(inPlace) || before.length === 1) return inPlace;
  return [{ path, kind: isReordering(before, after, hints, path) ? 'order-only' : 'changed' }];
}

function judgeTexts(before: string, after: string, hints: Hints, path: FieldPath): Judgement[] {
  const [oldJson, newJson] = [embeddedJson(before, path.length), embeddedJson(after, path.length)];
  if (oldJson !== undefined && newJson !== undefined) {
    const inside = judge(oldJson, newJson, hints, path);
    return inside.length > 0 ? inside : [{ path, kind: 'formatting' }];
  }
  const [oldItems, newItems] = [printedCollection(before), printedCollection(after)];
  const inside = oldItems && newItems ? judge(oldItems, newItems, { ...hints, harmless: [] }) : [];
  return [{ path, kind: inside.length > 0 ? overallKind(inside) : 'changed' }];
}

/** Where two values differ, and whether it matters. */
export function judge(before: Maybe, after: Maybe, hints: Hints, path: FieldPath = []): Judgement[] {
  if (jsonEqual(before, after)) return [];
  const excuse = path.length > 0 ? hints.harmless?.find(({ pattern }) => fits(path, pattern)) : undefined;
  const judgements = judgeUnequal(before, after, excuse ? { ...hints, harmless: [] } : hints, path);
  return excuse
    ? judgements.map((one) => (isReal(one.kind) ? { ...one, kind: excuse.kind } : one))
    : judgements;
}

function judgeUnequal(before: Maybe, after: Maybe, hints: Hints, path: FieldPath): Judgement[] {
  if (isEmptyValue(before) && isEmptyValue(after)) return [{ path, kind: 'formatting' }];
  // A secret that is gone, or there for the first time, is a real change even if it is masked.
  const masked =
    !isEmptyValue(before) &&
    !isEmptyValue(after) &&
    [before, after].some((value) => isPlaceholder(value, hints));
  const isCopy = hints.kept.some(
    ({ name, value }) => name === path.at(-1) && [before, after].some((side) => jsonEqual(side, value)),
  );
  if (masked || isCopy) return [{ path, kind: 'placeholder' }];

  if (typeof before === 'string' && typeof after === 'string') return judgeTexts(before, after, hints, path);
  if (Array.isArray(before) && Array.isArray(after)) return judgeLists(before, after, hints, path);
  if (!isJsonObject(before) || !isJsonObject(after)) return [{ path, kind: 'changed' }];
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  return keys.flatMap((key) => judge(ownValue(before, key), ownValue(after, key), hints, [...path, key]));
}

export function hintsOf({
  unreadables,
  harmless = [],
}: Pick<Observation, 'unreadables' | 'harmless'>): Hints {
  return {
    ...unreadables,
    harmless: harmless.map(({ path, kind }) => ({ pattern: parsePathPattern(path), kind })),
  };
}

export function judgeDrift(
  drift: Pick<Observation, 'before' | 'after' | 'unreadables' | 'harmless'>,
): Judgement[] {
  const { before, after } = drift;
  return after === null ? [{ path: [], kind: 'deleted' }] : judge(before, after, hintsOf(drift));
}

/** The attributes in which an object really changed. */
export function realAttributes(judgements: readonly Judgement[]): string[] {
  return attributesOf(judgements.filter(({ kind }) => kind === 'changed'));
}

export function attributesOf(judgements: readonly Judgement[]): string[] {
  return [...new Set(judgements.flatMap(({ path }) => path.slice(0, 1).map(String)))];
}

/** Whether two values differ in nothing that matters. */
export function isAlike(a: Maybe, b: Maybe, { placeholders, kept }: WriteOnlyValues): boolean {
  return isHarmless(judge(a, b, { placeholders, kept }));
}
