import { isJsonObject, parseJson, stringifyJson, type JsonValue } from '#core';
import { hclTokens } from './hcl-tokens.js';
import { outlineOf } from './outline.js';

/** In JSON, how many labels lie between each of these blocks and its body. */
const LABEL_COUNTS = new Map([
  ['resource', 2],
  ['removed', 0],
]);

/** The file without its provisioner blocks. In the native syntax every other line keeps its number. */
export function withoutProvisioners(fileName: string, source: string): string {
  // An escape could spell the word.
  if (!source.includes('provisioner') && !source.includes('\\')) return source;
  if (fileName.endsWith('.json')) {
    const stripped = mapMembers(parseJson(source), (name, blocks) => {
      const labelCount = LABEL_COUNTS.get(name);
      return labelCount === undefined ? blocks : withoutJsonProvisioners(blocks, labelCount);
    });
    return stringifyJson(stripped, '  ');
  }
  const tokens = hclTokens(source);
  return outlineOf(fileName, source)
    .blocks.flatMap((block) => (LABEL_COUNTS.has(block.type) ? block.blocks : []))
    .filter(({ type }) => type === 'provisioner')
    .reduceRight((text, { labels, body }) => {
      const brace = tokens.findIndex(({ offset }) => offset === body.start - 1);
      const [start, end] = [tokens[brace - labels.length - 1]?.offset, body.end + 1];
      return text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, '') + text.slice(end);
    }, source);
}

function mapMembers(value: JsonValue, change: (name: string, member: JsonValue) => JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map((item) => mapMembers(item, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, change(name, member)]));
}

function withoutJsonProvisioners(value: JsonValue, labelCount: number): JsonValue {
  if (Array.isArray(value)) return value.map((item) => withoutJsonProvisioners(item, labelCount));
  if (labelCount > 0)
    return mapMembers(value, (_label, inner) => withoutJsonProvisioners(inner, labelCount - 1));
  return isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).filter(([name]) => name !== 'provisioner'))
    : value;
}
