import { getOrAdd } from '#core';
import type { FieldPath } from '../values/field-path.js';
import { childAt, valueAt, withValueAt } from '../values/walk.js';
import type { Attribute, Block, Nesting } from './schema.js';
import { isPluginObject, untyped, type PluginValue } from './value.js';

export type Mark = 'sensitive' | 'writeOnly';

type Named = readonly [name: string, attribute: Attribute];

/** A cache: some schemas have thousands of blocks, and this is needed for every call. */
const knownMarks: Readonly<Record<Mark, WeakMap<Block, Named[]>>> = {
  sensitive: new WeakMap(),
  writeOnly: new WeakMap(),
};

/** The attributes that have the mark, or hold one that has. */
function markedAttributes(block: Block, mark: Mark): Named[] {
  return getOrAdd(knownMarks[mark], block, () =>
    [...block.attributes].filter(
      ([, attribute]) => attribute[mark] || (attribute.nested && hasMark(attribute.nested.block, mark)),
    ),
  );
}

/** Whether any attribute of the block has the mark, at any depth. */
export function hasMark(block: Block, mark: Mark): boolean {
  return markedAttributes(block, mark).length > 0;
}

function nestedObjects(nesting: Nesting, value: PluginValue): [FieldPath, PluginValue][] {
  if (nesting === 'single') return [[[], value]];
  if (Array.isArray(value)) return value.map((item, index) => [[index], item]);
  return isPluginObject(value) ? Object.entries(value).map(([key, item]) => [[key], item]) : [];
}

/**
 * Where the schema puts the mark in this value, null attributes included. The items of a set have no
 * path, so a mark inside one covers the whole set, as it does in the engine.
 */
export function markedPaths(block: Block, value: PluginValue, mark: Mark): FieldPath[] {
  if (!isPluginObject(untyped(value))) return [];
  return markedAttributes(block, mark).flatMap(([name, attribute]): FieldPath[] => {
    if (attribute[mark]) return [[name]];
    if (!attribute.nested) return [];
    const { nesting, block: inner } = attribute.nested;
    const paths = nestedObjects(nesting, untyped(childAt(value, name) ?? null)).flatMap(([steps, item]) =>
      markedPaths(inner, item, mark).map((path) => [name, ...steps, ...path]),
    );
    return nesting === 'set' && paths.length > 0 ? [[name]] : paths;
  });
}

export interface ValueAtPath {
  readonly path: FieldPath;
  readonly value: PluginValue;
}

/** Splits a configuration into its write-only values and the rest, which has null in their place. */
export function splitWriteOnly(
  block: Block,
  value: PluginValue,
): { rest: PluginValue; writeOnly: ValueAtPath[] } {
  const writeOnly = markedPaths(block, value, 'writeOnly')
    .map((path) => ({ path, value: valueAt(value, path) ?? null }))
    .filter((found) => found.value !== null);
  return { rest: writeOnly.reduce((rest, { path }) => withValueAt(rest, path, null), value), writeOnly };
}
