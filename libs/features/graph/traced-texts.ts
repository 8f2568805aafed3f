import type { JsonValue } from '#core';
import { visitLeaves } from '#terraform';

/** A shorter value turns up in other objects by chance. */
const MIN_TRACED_LENGTH = 4;

/** The strings of a value by which a copy of it can be recognised. */
export function tracedTexts(value: JsonValue): string[] {
  const texts: string[] = [];
  visitLeaves(value, (leaf) => {
    if (typeof leaf === 'string' && leaf.length >= MIN_TRACED_LENGTH) texts.push(leaf);
  });
  return texts;
}
