import { isJsonObject, ownValue, type JsonLeaf, type JsonValue } from '#core';
import {
  ANY_KEY,
  dottedIndexRemedy,
  isName,
  parseTraversal,
  printKey,
  syntaxError,
  type Syntax,
  type TraversalKey,
} from '../traversal.js';
import { embeddedJson } from './embedded-json.js';

export type FieldPath = readonly (string | number)[];
/** A field path in which `[*]` stands for every item of a list or map. */
export type PathPattern = readonly TraversalKey[];

const FIELD_PATH: Syntax = {
  code: 'bad_path',
  noun: 'a field path',
  example: `'ingress[0].cidr_blocks' or 'tags["a/b"]'`,
};

export function parsePathPattern(text: string): PathPattern {
  const steps = parseTraversal(text, FIELD_PATH);
  const remedy = dottedIndexRemedy(steps);
  if (remedy) throw syntaxError(FIELD_PATH, text, 'an index belongs in brackets', remedy);
  return steps.map((step) => ('name' in step ? step.name : step.key));
}

/** The empty text is the path of the whole value. */
export function parseFieldPath(text: string): FieldPath {
  return parsePathPattern(text).map((step) => {
    if (step !== ANY_KEY) return step;
    throw syntaxError(
      FIELD_PATH,
      text,
      '[*] stands for many fields',
      'Name one index or key, or the whole list.',
    );
  });
}

export function printFieldPath(path: PathPattern): string {
  const parts = path.map((step, position) => {
    if (typeof step !== 'string' || !isName(step) || /^[\d-]/.test(step)) return printKey(step);
    return position === 0 ? step : `.${step}`;
  });
  return parts.join('');
}

export function pathStartsWith(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.length <= path.length && prefix.every((step, position) => step === path[position]);
}

function decoded(value: JsonValue | undefined, depth: number): JsonValue | undefined {
  return typeof value === 'string' ? embeddedJson(value, depth) : value;
}

/** One step down, without looking inside strings. */
export function childAt(parent: JsonValue | undefined, step: string | number): JsonValue | undefined {
  if (typeof step === 'number') return Array.isArray(parent) ? parent[step] : undefined;
  return isJsonObject(parent) ? ownValue(parent, step) : undefined;
}

/** Steps into JSON-encoded strings on the way. */
export function valueAt(value: JsonValue | undefined, path: FieldPath): JsonValue | undefined {
  return path.reduce((parent, step, depth) => childAt(decoded(parent, depth), step), value);
}

function stepsOf(parent: JsonValue | undefined): FieldPath {
  if (Array.isArray(parent)) return [...parent.keys()];
  return isJsonObject(parent) ? Object.keys(parent) : [];
}

/** The paths that match the pattern and exist in the value. */
export function expandPattern(value: JsonValue | undefined, pattern: PathPattern): FieldPath[] {
  let found: { path: FieldPath; value?: JsonValue }[] = [{ path: [], value }];
  for (const wanted of pattern) {
    found = found.flatMap(({ path, value: encoded }) => {
      const parent = decoded(encoded, path.length);
      const steps = wanted === ANY_KEY ? stepsOf(parent) : [wanted];
      return steps.map((step) => ({ path: [...path, step], value: childAt(parent, step) }));
    });
  }
  return found.filter((match) => match.value !== undefined).map(({ path }) => path);
}

/** Visits a JSON-encoded string and then the leaves inside it. The path is reused: copy it to keep it. */
export function visitLeaves(value: JsonValue, visit: (leaf: JsonLeaf, path: FieldPath) => void): void {
  const path: (string | number)[] = [];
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
