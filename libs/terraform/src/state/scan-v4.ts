import type { Steps } from '#core';
import type { InstanceKey } from '../addresses/address.js';
import { OPEN_OBJECT, QUOTE } from '../json-cursor.js';
import { printKey } from '../traversal.js';
import type { Instance, PreviousInstances } from './previous-instances.js';
import type { InstanceHead, StateEntry } from './scanned-state.js';
import { ShapeFault, type StateCursor } from './state-cursor.js';

export interface Resources {
  readonly entries: StateEntry[];
  readonly heads: InstanceHead[];
}

const HEADER_FIELDS = ['module', 'mode', 'type', 'name', 'provider'] as const;
type Header = Partial<Record<(typeof HEADER_FIELDS)[number], string>>;

/** Reads the `resources` list of format 4. */
export function* scanResources(
  cursor: StateCursor,
  previous: PreviousInstances | undefined,
): Steps<Resources> {
  const resources: Resources = { entries: [], heads: [] };
  for (const offset of cursor.itemsOf('"resources"')) {
    const header: Header = {};
    let instances: Instance[] = [];
    for (const key of cursor.keysOf('A resource')) {
      const field = HEADER_FIELDS.find((candidate) => candidate === key);
      if (field) header[field] = cursor.text(`A resource's "${field}"`);
      else if (key === 'instances') instances = yield* scanInstances(cursor, header, previous);
      else cursor.skipValue();
    }

    const resource = cursor.resourceAddress(header);
    if (resource === undefined) throw new ShapeFault('A resource has no valid address', offset);
    for (const { head, start, end, previousStart } of instances) {
      const { key, deposed, tainted, provider = header.provider ?? '' } = head;
      const address = resource + printKey(key);
      resources.entries.push({ address, deposed, tainted, provider, start, end, previousStart });
      resources.heads.push(head);
    }
  }
  return resources;
}

function* scanInstances(
  cursor: StateCursor,
  header: Header,
  previous?: PreviousInstances,
): Steps<Instance[]> {
  const instances: Instance[] = [];
  for (const start of cursor.itemsOf('"instances"')) {
    yield;
    const unchanged = previous?.nextAt(start);
    if (unchanged) {
      cursor.offset = unchanged.end;
      instances.push(unchanged);
      continue;
    }
    const head = scanHead(cursor);
    const instance = { head, start, end: cursor.offset };
    // Only a hint, because the rest of the header may follow the instances.
    const address = (): string => (cursor.resourceAddress(header) ?? '') + printKey(head.key);
    instances.push(previous?.resynchronise(instance, address()) ?? instance);
  }
  return instances;
}

function scanHead(cursor: StateCursor): InstanceHead {
  if (cursor.peek() !== OPEN_OBJECT) throw new ShapeFault('An instance is not an object', cursor.offset);
  const head: InstanceHead = { key: undefined, deposed: undefined, tainted: false, provider: undefined };
  cursor.readMembers((key) => {
    if (key === 'index_key') head.key = scanKey(cursor);
    else if (key === 'status') head.tainted = cursor.text('"status"') === 'tainted';
    else if (key === 'deposed' || key === 'provider') head[key] = cursor.text(`"${key}"`);
    else cursor.skipValue();
  });
  return head;
}

function scanKey(cursor: StateCursor): InstanceKey | undefined {
  if (cursor.peek() === QUOTE) return cursor.readString().normalize('NFC');
  const offset = cursor.offset;
  const text = cursor.readText();
  if (text === 'null') return undefined;
  const index = Number(text);
  if (Number.isSafeInteger(index) && index >= 0) return index;
  throw new ShapeFault('"index_key" is neither a whole number nor a string', offset);
}
