import { isJsonObject, parseJson, type JsonObject, type JsonValue } from '#core';
import { printKey } from '../traversal.js';
import { childAt } from '../values/walk.js';
import type { OutputEntry, Span, StateEntry } from './scanned-state.js';
import { ShapeFault, type StateCursor } from './state-cursor.js';

export interface Modules {
  readonly entries: StateEntry[];
  outputs: OutputEntry[];
}

interface ResourceEntry extends Span {
  readonly key: string;
  readonly value: JsonValue;
}

const RESOURCE_KEY = /^(data\.)?([^.]+)\.([^.]+)(?:\.(\d{1,15}))?$/;

/** Reads the `modules` list of format 3. */
export function scanModules(cursor: StateCursor): Modules {
  const modules: Modules = { entries: [], outputs: [] };
  cursor.list('"modules"', () => {
    const path: string[] = [];
    const resources: ResourceEntry[] = [];
    let outputs: OutputEntry[] = [];
    cursor.object('A module', (field) => {
      if (field === 'path') cursor.list('"path"', () => path.push(cursor.text('A module name') ?? ''));
      else if (field === 'outputs') outputs = cursor.outputs();
      else if (field === 'resources')
        cursor.object('"resources"', (key) => resources.push(scanEntry(cursor, key)));
      else cursor.skipValue();
    });

    if (path.length <= 1) modules.outputs = outputs;
    const module = path.slice(1).map((name) => `module.${name}`);
    for (const resource of resources) {
      for (const entry of entriesOf(resource, module.join('.'), cursor)) modules.entries.push(entry);
    }
  });
  return modules;
}

function scanEntry(cursor: StateCursor, key: string): ResourceEntry {
  const start = cursor.offset;
  const value = parseJson(cursor.readText());
  return { key, value, start, end: cursor.offset };
}

function entriesOf(
  { key, value, start, end }: ResourceEntry,
  module: string,
  cursor: StateCursor,
): StateEntry[] {
  const [, data, type = '', name, index] = RESOURCE_KEY.exec(key) ?? [];
  const resource = cursor.resourceAddress({ module, mode: data ? 'data' : 'managed', type, name });
  if (resource === undefined) throw new ShapeFault('A resource has no valid address', start);
  const address = resource + printKey(index === undefined ? index : Number(index));
  const stored = childAt(value, 'provider');
  const provider =
    typeof stored === 'string' && stored !== '' ? stored : `provider.${type.replace(/_.*/, '')}`;
  return legacyObjects(value).map(({ deposed, object }) => {
    return { address, deposed, tainted: object.tainted === true, provider, start, end };
  });
}

/** The objects of a format 3 resource entry, with the deposed keys that the engine gives them on upgrade. */
export function legacyObjects(entry: JsonValue): { deposed?: string; object: JsonObject }[] {
  const deposed = childAt(entry, 'deposed');
  return [childAt(entry, 'primary'), ...(Array.isArray(deposed) ? deposed : [])].flatMap(
    (object, position) => {
      if (!isJsonObject(object)) return [];
      return [{ deposed: position === 0 ? undefined : position.toString(16).padStart(8, '0'), object }];
    },
  );
}
