import { getOrAdd, type Steps } from '#core';
import { parseAddress } from '../addresses/address.js';
import { canonicalJson } from '../values/canonical.js';
import { identifyingId } from './object-id.js';
import { readEntry } from './read-object.js';
import { objectName, type ReadableState, type StateEntry } from './scanned-state.js';

/** One version, and those of its objects that the other version does not have at the same address. */
export interface MoveSide {
  readonly state: ReadableState;
  readonly unsettled: readonly StateEntry[];
}

type Groups = Map<string, StateEntry[]>;
type KeyOf = (state: ReadableState, entry: StateEntry) => string | undefined;

/** For each object that moved, its entry before, by its entry after. */
export function* findMoves(before: MoveSide, after: MoveSide): Steps<Map<StateEntry, StateEntry>> {
  const moves = new Map<StateEntry, StateEntry>();
  if (before.unsettled.length === 0 || after.unsettled.length === 0) return moves;
  const taken = new Set<StateEntry>();
  const free = ({ state, unsettled }: MoveSide, keyOf: KeyOf): Steps<Groups> =>
    group(unsettled, (entry) => (taken.has(entry) ? undefined : keyOf(state, entry)));
  const move = (origin: StateEntry | undefined, target: StateEntry): void => {
    if (!origin || objectName(origin) === objectName(target)) return;
    moves.set(target, origin);
    taken.add(origin).add(target);
  };

  const byAttributes = yield* free(before, attributesKey);
  for (const [key, targets] of yield* free(after, attributesKey)) {
    const origins = byAttributes.get(key) ?? [];
    if (origins.length !== targets.length) continue;
    for (const [position, target] of targets.entries()) move(origins[position], target);
  }

  const byId = yield* free(before, idKey);
  const [usesBefore, usesAfter] = [idCounter(before.state), idCounter(after.state)];
  for (const [key, [target]] of yield* free(after, idKey)) {
    const origin = byId.get(key)?.[0];
    if (origin && target && (yield* usesBefore(key)) === 1 && (yield* usesAfter(key)) === 1)
      move(origin, target);
  }
  return moves;
}

/** A move keeps an object's mode, type and deposed key, which this calls its family. */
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
function idCounter(state: ReadableState): (key: string) => Steps<number> {
  let families: Groups | undefined;
  const ids = new Map<string, Groups>();
  return function* (key) {
    families ??= yield* group(state.entries, familyOf);
    const family = key.slice(0, key.indexOf('\n'));
    const members = families.get(family) ?? [];
    const byId = ids.get(family) ?? (yield* group(members, (entry) => idKey(state, entry)));
    ids.set(family, byId);
    return byId.get(key)?.length ?? 0;
  };
}

function* group(
  entries: readonly StateEntry[],
  keyOf: (entry: StateEntry) => string | undefined,
): Steps<Groups> {
  const groups: Groups = new Map();
  for (const entry of entries) {
    yield;
    const key = keyOf(entry);
    if (key !== undefined) getOrAdd(groups, key, () => []).push(entry);
  }
  return groups;
}
