import { finish, jsonEqual, type Steps } from '#core';
import { parseAddress } from '../addresses/address.js';
import { printFieldPath } from '../values/field-path.js';
import { findMoves } from './find-moves.js';
import { identifyingId } from './object-id.js';
import { readEntry, type StateObject } from './read-object.js';
import {
  objectName,
  sameBytes,
  wasScannedBeside,
  type ReadableState,
  type StateEntry,
} from './scanned-state.js';

export interface ObjectChange {
  /** A replacement at one address is `updated`. A moved object may have changed as well. */
  readonly kind: 'created' | 'updated' | 'moved' | 'removed';
  readonly before?: StateEntry;
  readonly after?: StateEntry;
}

/** What became of the object at one address. `maybe-another` means that it may be a different object now. */
type Outcome = 'unchanged' | 'updated' | 'maybe-another';

/** Where a scan has compared the bytes already, a pause costs more than the look at an entry. */
const UNTOUCHED_PER_STEP = 64;

/** The objects that differ, in the order of `after`, and then the removed ones. */
export function compareStates(before: ReadableState | undefined, after: ReadableState): ObjectChange[] {
  return finish(compareInSteps(before, after));
}

/** `compareStates`, with a pause at each object. */
export function* compareInSteps(
  before: ReadableState | undefined,
  after: ReadableState,
): Steps<ObjectChange[]> {
  if (!before) return after.entries.map((entry) => ({ kind: 'created', after: entry }));
  const [olds, news] = yield* withoutUntouched(before, after);
  const vacated = new Map<string, StateEntry>();
  for (const entry of olds) {
    yield;
    vacated.set(objectName(entry), entry);
  }
  const differing: { entry: StateEntry; sameName?: StateEntry; isSettled: boolean }[] = [];
  for (const entry of news) {
    yield;
    const name = objectName(entry);
    const sameName = vacated.get(name);
    const outcome = sameName ? compareEntries(before, sameName, after, entry) : 'maybe-another';
    if (outcome !== 'maybe-another') vacated.delete(name);
    if (outcome !== 'unchanged') differing.push({ entry, sameName, isSettled: outcome === 'updated' });
  }

  const moves = yield* findMoves(
    { state: before, unsettled: [...vacated.values()] },
    { state: after, unsettled: differing.filter(({ isSettled }) => !isSettled).map(({ entry }) => entry) },
  );
  const accounted = new Set(moves.values());
  const changes = differing.map(({ entry, sameName }): ObjectChange => {
    const origin = moves.get(entry);
    if (origin) return { kind: 'moved', before: origin, after: entry };
    if (!sameName || accounted.has(sameName)) return { kind: 'created', after: entry };
    accounted.add(sameName);
    return { kind: 'updated', before: sameName, after: entry };
  });
  const removed = [...vacated.values()].filter((entry) => !accounted.has(entry));
  return [...changes, ...removed.map((entry): ObjectChange => ({ kind: 'removed', before: entry }))];
}

/** The entries of each side, less those that are the same at the same position, which are usually nearly all. */
function* withoutUntouched(before: ReadableState, after: ReadableState): Steps<[StateEntry[], StateEntry[]]> {
  const [olds, news]: [StateEntry[], StateEntry[]] = [[], []];
  const wereCompared = wasScannedBeside(before, after);
  const isSame = (old: StateEntry, entry: StateEntry): boolean =>
    (wereCompared && entry.previousStart === old.start) || sameBytes(before.bytes, old, after.bytes, entry);
  for (let position = 0; position < Math.max(before.entries.length, after.entries.length); position++) {
    if (!wereCompared || position % UNTOUCHED_PER_STEP === 0) yield;
    const old = before.entries[position];
    const entry = after.entries[position];
    const inPlace = old && entry && old.address === entry.address && old.deposed === entry.deposed;
    if (inPlace && sameTaintAndProvider(old, entry) && isSame(old, entry)) continue;
    if (old) olds.push(old);
    if (entry) news.push(entry);
  }
  return [olds, news];
}

function sameTaintAndProvider(a: StateEntry, b: StateEntry): boolean {
  return a.tainted === b.tainted && a.provider === b.provider;
}

function compareEntries(
  before: ReadableState,
  old: StateEntry,
  after: ReadableState,
  entry: StateEntry,
): Outcome {
  const sameEntry = sameTaintAndProvider(old, entry);
  if (sameBytes(before.bytes, old, after.bytes, entry)) return sameEntry ? 'unchanged' : 'updated';
  const [a, b] = [readEntry(before, old), readEntry(after, entry)];
  if (jsonEqual(a.attributes, b.attributes)) return sameEntry && sameMetadata(a, b) ? 'unchanged' : 'updated';
  const id = identifyingId(a.attributes.id);
  const keepsId = id !== undefined && id === identifyingId(b.attributes.id);
  // A data source is read anew on every run, so it never counts as moved, even if another now has its old result.
  return keepsId || parseAddress(entry.address).mode === 'data' ? 'updated' : 'maybe-another';
}

function sameMetadata(a: StateObject, b: StateObject): boolean {
  return (
    a.createBeforeDestroy === b.createBeforeDestroy &&
    sameMembers(a.dependencies, b.dependencies) &&
    sameMembers(a.sensitivePaths.map(printFieldPath), b.sensitivePaths.map(printFieldPath))
  );
}

function sameMembers(a: string[], b: string[]): boolean {
  return jsonEqual([...new Set(a)].sort(), [...new Set(b)].sort());
}
