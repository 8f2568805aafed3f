import { isJsonObject, type JsonValue } from '#core';
import { markedParts, type Subject } from '#redaction';
import {
  embeddedJson,
  expandPattern,
  pathStartsWith,
  printFieldPath,
  type FieldPath,
  type PathPattern,
} from '#terraform';

/** A marked list or map with more leaves than this is one secret, not one for each. */
const MAX_PARTS = 50;

/** A secret map is a secret for each key. A JSON text is marked whole for one value in it, so names narrow it down. */
function split(value: JsonValue, path: FieldPath): FieldPath[] {
  if (typeof value === 'string') {
    const inner = embeddedJson(value, path.length);
    const named = inner === undefined ? [] : markedParts({ type: '', value: inner, marks: [] });
    return named.length > 0 ? named.map((part) => [...path, ...part.path]) : [path];
  }
  if (!isJsonObject(value) && !Array.isArray(value)) return [path];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  const parts = children.flatMap(([step, child]) => split(child, [...path, step]));
  return parts.length <= MAX_PARTS ? parts : [path];
}

/** The paths in an object that have a history as secrets, by their printed form. */
export function secretPaths(subject: Subject, declared: readonly PathPattern[]): Map<string, FieldPath> {
  const ruled = declared.flatMap((pattern) => expandPattern(subject.value, pattern));
  const marked = markedParts(subject)
    .flatMap(({ value, path }) => split(value, path))
    .filter((path) => !ruled.some((rule) => pathStartsWith(rule, path) || pathStartsWith(path, rule)));
  return new Map([...ruled, ...marked].map((path) => [printFieldPath(path), path]));
}
