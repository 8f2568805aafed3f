import { getOrAdd, type JsonObject, type JsonValue } from '#core';

type Flat = (readonly [key: string, value: JsonValue])[];

/** Keys with more dots than this keep the rest of them. */
const MAX_DEPTH = 32;
const LIST_SIZE = '#';
const MAP_SIZE = '%';
/** A list index or a set member's hash, which has a tilde while it is computed. */
const ITEM = /^~?-?\d+$/;

/** Turns `{"tags.%": "1", "tags.a.b": "x"}`, as Terraform 0.11 wrote it, into `{tags: {"a.b": "x"}}`. */
export function expandFlatAttributes(flat: JsonObject): JsonObject {
  return Object.fromEntries(members(Object.entries(flat), false, 0));
}

function members(flat: Flat, isMap: boolean, depth: number): Flat {
  const keys = new Set(flat.map(([key]) => key));
  // The dots in a map's keys are not escaped, so only a size marks a nested collection there.
  const isNested = (name: string): boolean =>
    depth < MAX_DEPTH &&
    !keys.has(name) &&
    (!isMap || keys.has(`${name}.${LIST_SIZE}`) || keys.has(`${name}.${MAP_SIZE}`));

  const leaves: Flat = [];
  const groups = new Map<string, Flat>();
  for (const [key, value] of flat) {
    const dot = key.indexOf('.');
    const name = key.slice(0, dot);
    if (dot === -1 || !isNested(name)) leaves.push([key, value]);
    else getOrAdd(groups, name, () => []).push([key.slice(dot + 1), value]);
  }
  return [...leaves, ...[...groups].map(([name, group]) => [name, collection(group, depth + 1)] as const)];
}

function collection(flat: Flat, depth: number): JsonValue {
  const size = flat.find(([key]) => key === LIST_SIZE || key === MAP_SIZE)?.[0];
  const content = flat.filter(([key]) => key !== size);
  // Before 0.7, maps had a list's size marker too.
  const isList = size === LIST_SIZE && content.every(([key]) => ITEM.test(key.split('.', 1)[0] ?? ''));
  if (!isList) return Object.fromEntries(members(content, size !== undefined, depth));
  const position = (key: string): number => parseInt(key.replace('~', ''), 10);
  return members(content, false, depth)
    .sort(([a], [b]) => position(a) - position(b))
    .map(([, value]) => value);
}
