import { isJsonObject, type JsonLeaf, type JsonValue } from '#core';
import { isPluginObject, mapChildren, Typed, untyped, type PluginValue } from '../plugin/value.js';
import { ANY_KEY } from '../traversal.js';
import { embeddedJson } from './embedded-json.js';
import type { FieldPath, PathPattern, PathStep } from './field-path.js';

type Maybe = PluginValue | undefined;

/** One step down. Like the engine's own paths, it passes through the wrapper of a dynamic value. */
export function childAt(parent: JsonValue | undefined, step: PathStep): JsonValue | undefined;
export function childAt(parent: Maybe, step: PathStep): Maybe;
export function childAt(parent: Maybe, step: PathStep): Maybe {
  const plain = untyped(parent ?? null);
  if (typeof step === 'number') return Array.isArray(plain) ? plain[step] : undefined;
  return isPluginObject(plain) && Object.hasOwn(plain, step) ? plain[step] : undefined;
}

/** The indexes of a list, or the keys of an object or a map. */
export function childSteps(parent: Maybe): PathStep[] {
  if (Array.isArray(parent)) return [...parent.keys()];
  return isPluginObject(parent) ? Object.keys(parent) : [];
}

function decoded(value: Maybe, depth: number): Maybe {
  const plain = untyped(value ?? null);
  return typeof plain === 'string' ? embeddedJson(plain, depth) : plain;
}

/** Undefined when the path leads nowhere. It steps into JSON-encoded strings on the way. */
export function valueAt(value: JsonValue | undefined, path: FieldPath): JsonValue | undefined;
export function valueAt(value: Maybe, path: FieldPath): Maybe;
export function valueAt(value: Maybe, path: FieldPath): Maybe {
  return path.reduce((parent, step, depth) => childAt(decoded(parent, depth), step), value);
}

export interface PatternMatch {
  readonly path: FieldPath;
  /** Undefined when the pattern leads nowhere; `path` then ends where the value does. */
  readonly value: Exclude<PluginValue, Typed> | undefined;
}

/** What a pattern leads to, with one result for each item that a `[*]` stands for. */
export function valuesAt(value: Maybe, pattern: PathPattern, path: FieldPath = []): PatternMatch[] {
  const wanted = pattern[path.length];
  if (value === undefined) return [{ path, value }];
  if (wanted === undefined) return [{ path, value: untyped(value) }];
  const parent = decoded(value, path.length);
  const steps = wanted === ANY_KEY ? childSteps(parent) : [wanted];
  if (steps.length === 0) return [{ path, value: undefined }];
  return steps.flatMap((step) => valuesAt(childAt(parent, step), pattern, [...path, step]));
}

/** The paths that match the pattern and exist in the value. */
export function expandPattern(value: Maybe, pattern: PathPattern): FieldPath[] {
  return valuesAt(value, pattern).flatMap((match) => (match.value === undefined ? [] : [match.path]));
}

/** A copy with `replacement` at the path, which must exist. */
export function withValueAt(value: PluginValue, path: FieldPath, replacement: PluginValue): PluginValue {
  const [step, ...rest] = path;
  if (step === undefined) return replacement;
  if (value instanceof Typed) return new Typed(value.type, withValueAt(value.value, path, replacement));
  return mapChildren(value, (child, key) => (key === step ? withValueAt(child, rest, replacement) : child));
}

/** Visits a JSON-encoded string and then the leaves inside it. The path is reused: copy it to keep it. */
export function visitLeaves(value: JsonValue, visit: (leaf: JsonLeaf, path: FieldPath) => void): void {
  const path: PathStep[] = [];
  const descend = (step: string | number, child: JsonValue): void => {
    path.push(step);
    walk(child);
    path.pop();
  };
  const walk = (node: JsonValue): void => {
    if (Array.isArray(node)) {
      node.forEach((item, index) => descend(index, item));
    } else if (isJsonObject(node)) {
      for (const key of Object.keys(node)) descend(key, node[key] ?? null);
    } else {
      visit(node, path);
      const inner = typeof node === 'string' ? embeddedJson(node, path.length) : undefined;
      if (inner !== undefined) walk(inner);
    }
  };
  walk(value);
}
