import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type JsonValue } from '#core';
import { canonicalJson } from './canonical.js';
import { embeddedJson } from './embedded-json.js';

type Maybe = JsonValue | undefined;

export function isEmptyValue(value: Maybe): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isJsonObject(value) ? Object.keys(value).length === 0 : (value ?? '') === '';
}

function sortedText(value: Maybe, ignoresFormatting: boolean, depth: number): string {
  const inner =
    ignoresFormatting && typeof value === 'string' ? (embeddedJson(value, depth) ?? value) : value;
  const isIgnored = (part: Maybe): boolean => ignoresFormatting && isEmptyValue(part);
  const textOf = (part: Maybe): string => sortedText(part, ignoresFormatting, depth + 1);
  if (isIgnored(inner)) return '';
  if (Array.isArray(inner)) return `[${inner.map(textOf).sort().join()}]`;
  if (!isJsonObject(inner)) return canonicalJson(inner);
  const members = Object.entries(inner)
    .filter(([, member]) => !isIgnored(member))
    .map(([key, member]) => `${JSON.stringify(key)}:${textOf(member)}`);
  return `{${members.sort().join()}}`;
}

/**
 * Text that is equal for values that differ only in order and formatting: the spelling of JSON inside strings,
 * and empty against absent. Stored drift events hold fingerprints of it, so it must never change.
 */
export function unorderedText(value: Maybe): string {
  return sortedText(value, true, 0);
}

/** A provider lists a set's items in its own order and the engine in another. Formatting does count here. */
export function equalIgnoringOrder(a: Maybe, b: Maybe): boolean {
  return isDeepStrictEqual(a, b) || sortedText(a, false, 0) === sortedText(b, false, 0);
}
