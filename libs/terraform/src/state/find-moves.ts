import { parseAddress } from '../addresses/address.js';
import { canonicalJson } from '../values/canonical.js';
import { readEntry } from './read-object.js';
import { objectName, type ReadableState, type StateEntry } from './scanned-state.js';

/** One version, and those of its objects that the other version does not have at the same address. */
export interface MoveSide {
  readonly state: ReadableState;
  readonly unsettled: readonly StateEntry[];
}

type KeyOf = (state: ReadableState, entry: StateEntry) => string | undefined;

const PLACEHOLDER_IDS = new Set([
  '',
  '-',
  '0',
  'none',
  'static',
  'null',
  'id',
  'placeholder',
  'id-attribute-not-set',
]);

/** Undefined when the id is one that providers give to every object of a type. */
export function identifyingId(id: unknown): string | undefined {
  const text = typeof id === 'string' || typeof id === 'number' ? String(id) : '';
  return PLACEHOLDER_IDS.has(text) ? undefined : text;
}

/** For each object that moved, its entry before, by its entry after. */
export function findMoves(before: MoveSide, after: MoveSide): Map<StateEntry, StateEntry> {
  const moves = new Map<StateEntry, StateEntry>();
  if (before.unsettled.length === 0 || after.unsettled.length === 0) return moves;
  const match = (keyOf: KeyOf, accepts: (key: string, count: number) => boolean): void => {
    const taken = new Set([...moves].flat());
    const free = ({ state, unsettled }: MoveSide): Map<string, StateEntry[]> =>
      group(unsettled, (entry) => (taken.has(entry) ? undefined : keyOf(state, entry)));
    const sources = free(before);
    for (const [key, targets] of free(after)) {
      const origins = sources.get(key) ?? [];
      if (origins.length !== targets.length || !accepts(key, origins.length)) continue;
      for (const [position, target] of targets.entries()) {
        const origin = origins[position];
        if (origin && objectName(origin) !== objectName(target)) moves.set(target, origin);
      }
    }
  };
  match(attributesKey, () => true);
  const [usesBefore, usesAfter] = [idCounter(before.state), idCounter(after.state)];
  match(idKey, (key, count) => count === 1 && usesBefore(key) === 1 && usesAfter(key) === 1);
  return moves;
}

/** Objects move only within a family. One that is deposed in place has not moved. */
function familyOf(entry: StateEntry): string {
  const { mode, type } = parseAddress(entry.address);
  return JSON.stringify([mode, type === 'null_resource' ? 'terraform_data' : type, entry.deposed]);
}

function attributesKey(state: ReadableState, entry: StateEntry): string {
  return `${familyOf(entry)}\n${canonicalJson(readEntry(state, entry).attributes)}`;
}

function idKey(state: ReadableState, entry: StateEntry): string | undefined {
  const id = identifyingId(readEntry(state, entry).attributes.id);
  return id === undefined ? undefined : `${familyOf(entry)}\n${id}`;
}

/** Counts an id among unchanged objects too, reading a family only when a move depends on it. */
function idCounter(state: ReadableState): (key: string) => number {
  let families: Map<string, StateEntry[]> | undefined;
  const ids = new Map<string, Map<string, StateEntry[]>>();
  return (key) => {
    families ??= group(state.entries, familyOf);
    const family = key.slice(0, key.indexOf('\n'));
    const members = families.get(family) ?? [];
    const byId = ids.get(family) ?? group(members, (entry) => idKey(state, entry));
    ids.set(family, byId);
    return byId.get(key)?.length ?? 0;
  };
}

function group(
  entries: readonly StateEntry[],
  keyOf: (entry: StateEntry) => string | undefined,
): Map<string, StateEntry[]> {
  const groups = new Map<string, StateEntry[]>();
  for (const entry of entries) {
    const key = keyOf(entry);
    if (key === undefined) continue;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(entry);
  }
  return groups;
}
