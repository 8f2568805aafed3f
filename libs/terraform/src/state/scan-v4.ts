import type { Steps } from '#core';
import type { InstanceKey } from '../addresses/address.js';
import { OPEN_OBJECT, QUOTE } from '../json-cursor.js';
import { printKey } from '../traversal.js';
import type { Instance, PreviousInstances } from './previous-instances.js';
import type { InstanceHead, ReadableState, ResourceSpan, StateEntry } from './scanned-state.js';
import { ShapeFault, type StateCursor } from './state-cursor.js';

export interface Resources {
  readonly entries: StateEntry[];
  readonly heads: InstanceHead[];
  readonly spans: ResourceSpan[];
}

const HEADER_FIELDS = ['module', 'mode', 'type', 'name', 'provider'] as const;
type Header = Partial<Record<(typeof HEADER_FIELDS)[number], string>>;

/** Reads the `resources` list of format 4. */
export function* scanResources(
  cursor: StateCursor,
  previous: PreviousInstances | undefined,
): Steps<Resources> {
  const resources: Resources = { entries: [], heads: [], spans: [] };
  for (const start of cursor.itemsOf('"resources"')) {
    yield;
    const firstEntry = resources.entries.length;
    const unchanged = previous?.nextResourceAt(start);
    if (previous && unchanged) {
      copyResource(previous.previous, unchanged, start, resources);
      cursor.offset = start + unchanged.end - unchanged.start;
    } else yield* scanResource(cursor, previous, resources);
    const entries = resources.entries.length - firstEntry;
    if (entries > 0)
      resources.spans.push({
        start,
        end: cursor.offset,
        previousStart: unchanged?.start,
        firstEntry,
        entries,
      });
  }
  return resources;
}

function copyResource(previous: ReadableState, span: ResourceSpan, newStart: number, into: Resources): void {
  const shift = newStart - span.start;
  for (let index = span.firstEntry; index < span.firstEntry + span.entries; index++) {
    const { address, deposed, tainted, provider, start, end } = previous.entries[index] as StateEntry;
    into.entries.push({
      address,
      deposed,
      tainted,
      provider,
      start: start + shift,
      end: end + shift,
      previousStart: start,
    });
    into.heads.push(previous.heads[index] as InstanceHead);
  }
}

function* scanResource(
  cursor: StateCursor,
  previous: PreviousInstances | undefined,
  into: Resources,
): Steps<void> {
  const { offset } = cursor;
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
    into.entries.push({ address, deposed, tainted, provider, start, end, previousStart });
    into.heads.push(head);
  }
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
