import { isJsonObject, jsonEqual, parseJson, stringifyJson, type JsonValue } from '#core';
import { outlineOf } from './outline.js';

/** The blocks inside `terraform {}` that may hold the backend's password or the state's passphrase. */
const SETTINGS = new Set(['backend', 'cloud', 'encryption']);

/** The file with those blocks emptied. In the native syntax every other line keeps its number. */
export function withoutBackendSettings(fileName: string, source: string): string {
  if (fileName.endsWith('.json')) return withoutJsonSettings(source);
  return outlineOf(fileName, source)
    .blocks.filter((block) => block.type === 'terraform')
    .flatMap((block) => block.blocks.filter((inner) => SETTINGS.has(inner.type)))
    .reduceRight(
      (text, { body }) =>
        text.slice(0, body.start) +
        text.slice(body.start, body.end).replace(/[^\n]/g, '') +
        text.slice(body.end),
      source,
    );
}

export function mapMembers(
  value: JsonValue,
  change: (name: string, member: JsonValue) => JsonValue,
): JsonValue {
  if (Array.isArray(value)) return value.map((item) => mapMembers(item, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, change(name, member)]));
}

function withoutJsonSettings(source: string): string {
  const emptied = (name: string, block: JsonValue): JsonValue => {
    if (name === 'backend') return mapMembers(block, () => ({}));
    return SETTINGS.has(name) ? {} : block;
  };
  const file = parseJson(source);
  const stripped = mapMembers(file, (name, block) =>
    name === 'terraform' ? mapMembers(block, emptied) : block,
  );
  return jsonEqual(file, stripped) ? source : stringifyJson(stripped, '  ');
}
