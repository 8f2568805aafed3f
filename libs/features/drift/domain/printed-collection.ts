import type { JsonValue } from '#core';

const MAX_LENGTH = 64 * 1024;
const MAX_DEPTH = 32;

/**
 * Reads a list or map as Go prints it, such as `[a b]` or `map[k:v]`, which is how some providers copy
 * nested values into a map of strings. It is good only for comparing two such texts.
 */
export function printedCollection(text: string): JsonValue[] | undefined {
  if (text.length > MAX_LENGTH || !/^(map)?\[/.test(text) || !text.endsWith(']')) return undefined;
  const root: JsonValue[] = [];
  const open = [root];
  for (const [, word = '', bracket] of text.matchAll(/([^\s[\]]*)([[\]]?)/g)) {
    const items = open.at(-1);
    if (!items || open.length > MAX_DEPTH) return undefined;
    const colon = word.indexOf(':');
    if (bracket === '[') {
      const inner: JsonValue[] = [];
      items.push(Object.fromEntries([[word, inner]]));
      open.push(inner);
    } else if (word !== '') {
      items.push(colon === -1 ? word : Object.fromEntries([[word.slice(0, colon), word.slice(colon + 1)]]));
    }
    if (bracket === ']') open.pop();
  }
  return open.length === 1 && root.length === 1 ? root : undefined;
}
