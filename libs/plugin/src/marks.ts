import type { Block, Nesting } from './schema.js';
import { isPluginObject, untyped, valueAt, withValueAt } from './value.js';
import type { PluginValue, ValuePath } from './value.js';

export type Mark = 'sensitive' | 'writeOnly';

/** Some schemas have thousands of blocks, and every call asks. */
const markedBlocks: Readonly<Record<Mark, WeakMap<Block, boolean>>> = {
  sensitive: new WeakMap(),
  writeOnly: new WeakMap(),
};

/** Whether any attribute of the block has the mark, at any depth. */
export function hasMark(block: Block, mark: Mark): boolean {
  const marked =
    markedBlocks[mark].get(block) ??
    [...block.attributes.values()].some(
      (attribute) =>
        attribute[mark] || (attribute.nested !== undefined && hasMark(attribute.nested.block, mark)),
    );
  markedBlocks[mark].set(block, marked);
  return marked;
}

function nestedObjects(nesting: Nesting, value: PluginValue): [ValuePath, PluginValue][] {
  if (nesting === 'single') return [[[], value]];
  if (Array.isArray(value)) return value.map((item, index) => [[index], item]);
  return isPluginObject(value) ? Object.entries(value).map(([key, item]) => [[key], item]) : [];
}

/**
 * Where the schema puts the mark in this value, null attributes included. The items of a set have no
 * path, so a mark inside one covers the whole set, as it does in the engine.
 */
export function markedPaths(block: Block, value: PluginValue, mark: Mark): ValuePath[] {
  if (!hasMark(block, mark) || !isPluginObject(untyped(value))) return [];
  return [...block.attributes].flatMap(([name, attribute]): ValuePath[] => {
    if (attribute[mark]) return [[name]];
    if (!attribute.nested) return [];
    const { nesting, block: inner } = attribute.nested;
    const paths = nestedObjects(nesting, untyped(valueAt(value, [name]) ?? null)).flatMap(([steps, item]) =>
      markedPaths(inner, item, mark).map((path) => [name, ...steps, ...path]),
    );
    return nesting === 'set' && paths.length > 0 ? [[name]] : paths;
  });
}

export interface ValueAtPath {
  readonly path: ValuePath;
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
