import { getOrAdd, isJsonObject, jsonEqual, type JsonValue } from '#core';
import { canonicalJson } from './canonical.js';

/** Indexes of two items that correspond. One is absent for an item that was added or removed. */
export interface ItemPair {
  readonly before?: number;
  readonly after?: number;
}

/** Past this many comparisons, the differing middles of two lists are paired by position. */
const MAX_COMPARISONS = 250_000;
const MAX_COMPARED_FIELDS = 32;
/** An equal item outweighs several similar ones; any pair beats a removal and an addition. */
const EQUAL_SCORE = 1000;
const SIMILAR_SCORE = 200;

/** Pairs the items of two lists in order, leaving out their common start and end. */
export function alignLists(before: readonly JsonValue[], after: readonly JsonValue[]): ItemPair[] {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && jsonEqual(before[start], after[start])) start++;
  let tail = 0;
  while (start + tail < shorter && jsonEqual(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const left = before.slice(start, before.length - tail);
  const right = after.slice(start, after.length - tail);

  const comparisons = left.length * right.length;
  const pairs =
    comparisons > 1 && comparisons <= MAX_COMPARISONS
      ? pairBySimilarity(left, right)
      : pairByPosition(left.length, right.length);
  const shifted = (index: number | undefined): number | undefined =>
    index === undefined ? index : index + start;
  return pairs.map((pair) => ({ before: shifted(pair.before), after: shifted(pair.after) }));
}

function pairByPosition(beforeCount: number, afterCount: number): ItemPair[] {
  return Array.from({ length: Math.max(beforeCount, afterCount) }, (_, index) => ({
    before: index < beforeCount ? index : undefined,
    after: index < afterCount ? index : undefined,
  }));
}

/** An item and its fields as small numbers, which are equal where the values are. */
interface Signature {
  readonly whole: number;
  readonly fields: readonly number[];
}

function signatureMaker(): (item: JsonValue) => Signature {
  const numbers = new Map<string, number>();
  const numberOf = (value: JsonValue): number => getOrAdd(numbers, canonicalJson(value), () => numbers.size);
  return (item) => ({
    whole: numberOf(item),
    fields: isJsonObject(item) ? Object.values(item).slice(0, MAX_COMPARED_FIELDS).map(numberOf) : [],
  });
}

function similarity(a: Signature, b: Signature): number {
  if (a.whole === b.whole) return EQUAL_SCORE;
  const shared = a.fields.reduce((count, field, index) => count + Number(field === b.fields[index]), 0);
  return 1 + Math.floor((SIMILAR_SCORE * shared) / (a.fields.length + 1));
}

/** The order-preserving pairing with the highest total similarity, by dynamic programming. */
function pairBySimilarity(before: readonly JsonValue[], after: readonly JsonValue[]): ItemPair[] {
  const signatureOf = signatureMaker();
  const left = before.map(signatureOf);
  const right = after.map(signatureOf);
  const width = right.length + 1;
  const table = new Uint32Array((left.length + 1) * width);
  const best = (row: number, column: number): number => table[row * width + column] ?? 0;
  const paired = (row: number, column: number): number => {
    const [a, b] = [left[row], right[column]];
    return a && b ? similarity(a, b) + best(row + 1, column + 1) : -1;
  };
  for (let row = left.length - 1; row >= 0; row--) {
    for (let column = right.length - 1; column >= 0; column--) {
      table[row * width + column] = Math.max(
        paired(row, column),
        best(row + 1, column),
        best(row, column + 1),
      );
    }
  }

  const pairs: ItemPair[] = [];
  for (let row = 0, column = 0; row < left.length || column < right.length;) {
    if (paired(row, column) === best(row, column)) pairs.push({ before: row++, after: column++ });
    else if (row < left.length && best(row + 1, column) === best(row, column)) pairs.push({ before: row++ });
    else pairs.push({ after: column++ });
  }
  return pairs;
}
