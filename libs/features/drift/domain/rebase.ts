import { isJsonObject, stringifyJson, type JsonValue } from '#core';
import { childAt, embeddedJson, isEmptyValue, unorderedText } from '#terraform';
import { unmatched } from './judge.js';

type Maybe = JsonValue | undefined;

const isSame = (a: Maybe, b: Maybe): boolean => unorderedText(a) === unorderedText(b);

/** Makes the change from `from` to `to` on `base`, and keeps the rest of it. Where both changed one value, `to` wins. */
export function rebase(base: Maybe, from: Maybe, to: Maybe, depth = 0): Maybe {
  if (isSame(base, from)) return to;
  if (isSame(from, to)) return base;
  const sides = [base, from, to].filter((side) => !isEmptyValue(side));
  if (sides.every((side) => typeof side === 'string')) {
    const [inBase, inFrom, inTo] = [base, from, to].map((side) =>
      typeof side === 'string' ? embeddedJson(side, depth) : undefined,
    );
    return inBase && inFrom && inTo ? stringifyJson(rebase(inBase, inFrom, inTo, depth + 1)) : to;
  }
  if (sides.every(Array.isArray)) {
    const [items = [], old = [], now = []] = [base, from, to].map((side) =>
      Array.isArray(side) ? side : [],
    );
    // A nested block is a list of one.
    if ([items, old, now].every((list) => list.length === 1 && isJsonObject(list[0])))
      return [rebase(items[0], old[0], now[0], depth + 1) ?? null];
    // What the change puts back is in `base` already.
    return [
      ...unmatched(items, unmatched(old, now)),
      ...unmatched(unmatched(now, old), unmatched(items, old)),
    ];
  }
  if (!sides.every(isJsonObject)) return to;
  const members = [...new Set(sides.flatMap((side) => Object.keys(side)))].map(
    (key) => [key, rebase(childAt(base, key), childAt(from, key), childAt(to, key), depth + 1)] as const,
  );
  return Object.fromEntries(members.flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));
}
