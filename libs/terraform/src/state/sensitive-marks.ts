import { isJsonObject, type JsonObject, type JsonValue } from '#core';
import { canonicalJson } from '../values/canonical.js';
import type { FieldPath, PathStep } from '../values/field-path.js';
import type { ValuePath } from '../values/value-path.js';
import { childAt } from '../values/walk.js';

/** Reads `sensitive_attributes`. A path is cut where it cannot be followed, so that its parent is hidden. */
export function readSensitivePaths(marks: JsonValue | undefined, attributes: JsonObject): FieldPath[] {
  if (marks === undefined || marks === null) return [];
  if (!Array.isArray(marks)) return [[]];
  return marks.map((steps) => (Array.isArray(steps) ? followMark(steps, attributes) : []));
}

function followMark(steps: JsonValue[], attributes: JsonObject): FieldPath {
  const path: PathStep[] = [];
  let parent: JsonValue | undefined = attributes;
  for (const step of steps) {
    const key = keyOf(step);
    if (key === undefined) break;
    const child: JsonValue | undefined = childAt(parent, key);
    if (child === undefined && parent !== undefined && !isMerelyAbsent(parent, key)) break;
    path.push(key);
    parent = child;
  }
  return path;
}

function keyOf(step: JsonValue): string | number | undefined {
  const type = childAt(step, 'type');
  const value = childAt(step, 'value');
  if (type === 'get_attr') return typeof value === 'string' ? value : undefined;
  const key = type === 'index' ? childAt(value, 'value') : undefined;
  return typeof key === 'string' || typeof key === 'number' ? key : undefined;
}

/** A marked field may simply be missing, unless the parent could be a dynamic value's wrapper that was not unwrapped. */
function isMerelyAbsent(parent: JsonValue, key: string | number): boolean {
  if (!isJsonObject(parent) || typeof key !== 'string') return false;
  return !(Object.keys(parent).length === 2 && 'value' in parent && 'type' in parent);
}

/** Makes `sensitive_attributes`. */
export function writeSensitivePaths(paths: readonly ValuePath[]): JsonValue[] {
  const stored = paths.map((path): JsonValue =>
    path.map((step) =>
      typeof step === 'string'
        ? { type: 'get_attr', value: step }
        : { type: 'index', value: { value: step.key, type: typeof step.key } },
    ),
  );
  return [...new Map(stored.map((path) => [canonicalJson(path), path])).values()];
}
