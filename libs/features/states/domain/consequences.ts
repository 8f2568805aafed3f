import { jsonEqual, type JsonObject, type Steps } from '#core';
import {
  compareInSteps,
  readObject,
  type ObjectChange,
  type ReadableState,
  type StateEntry,
} from '#terraform';
import type { ObjectName, ObjectsEvent } from './events.js';

function attributesOf(state: ReadableState, entry: StateEntry): JsonObject {
  const span = state.bytes.subarray(entry.start, entry.end);
  return readObject(span, { ...entry, formatVersion: state.formatVersion }).attributes;
}

/** Which objects a new version removes, taints and untaints. */
export function* consequencesOf(
  previous: ReadableState | undefined,
  next: ReadableState,
): Steps<Map<ObjectsEvent['type'], ObjectName[]>> {
  // Replacing a tainted object also clears the flag at its address, but nobody untainted anything.
  const sameObject = (before: StateEntry, after: StateEntry): boolean =>
    previous !== undefined && jsonEqual(attributesOf(previous, before), attributesOf(next, after));

  const typeOf = ({ before, after }: ObjectChange): ObjectsEvent['type'] | undefined => {
    if (!after) return 'ResourceRemoved';
    if (after.deposed !== undefined) return undefined;
    if (!before?.tainted) return after.tainted ? 'ResourceTainted' : undefined;
    return !after.tainted && sameObject(before, after) ? 'ResourceUntainted' : undefined;
  };

  const found = new Map<ObjectsEvent['type'], ObjectName[]>();
  for (const change of yield* compareInSteps(previous, next)) {
    yield;
    const type = typeOf(change);
    const entry = change.after ?? change.before;
    if (!type || !entry) continue;
    const objects = found.get(type) ?? [];
    objects.push({ address: entry.address, deposed: entry.deposed });
    found.set(type, objects);
  }
  return found;
}
