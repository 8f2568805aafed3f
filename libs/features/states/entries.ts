import { jsonEqual } from '#core';
import type { Subject } from '#redaction';
import { inSlices } from '#store';
import {
  compareInSteps,
  parseAddress,
  readObject,
  readOutput,
  type ObjectChange,
  type ReadableState,
  type StateEntry,
  type StateObject,
} from '#terraform';

const OUTPUT_PREFIX = 'output.';

/** What a state says about an object outside the object's own bytes. */
export type Placement = Pick<StateEntry, 'address' | 'deposed' | 'tainted' | 'provider'>;

export interface PlacedObject extends Placement, StateObject {}

/** Outputs as objects named `output.NAME` with one attribute, `value`: they get history, search and redaction alike. */
export function outputEntries({ outputs }: ReadableState): StateEntry[] {
  return outputs.map(({ name, start, end }) => ({
    address: OUTPUT_PREFIX + name,
    tainted: false,
    provider: '',
    start,
    end,
  }));
}

export function outputName({ address }: Placement): string {
  return address.slice(OUTPUT_PREFIX.length);
}

export function isOutput(placement: Pick<Placement, 'address' | 'provider'> | undefined): boolean {
  return placement?.provider === '' && placement.address.startsWith(OUTPUT_PREFIX);
}

export function readPlaced(span: Buffer, placement: Placement, formatVersion: 3 | 4): PlacedObject {
  const { address, deposed, tainted, provider } = placement;
  const placed = { address, deposed, tainted, provider };
  if (!isOutput(placement)) return { ...placed, ...readObject(span, { formatVersion, address, deposed }) };
  const { value, sensitive } = readOutput(span);
  const sensitivePaths = sensitive ? [['value']] : [];
  return {
    ...placed,
    attributes: { value },
    sensitivePaths,
    dependencies: [],
    createBeforeDestroy: false,
    schemaVersion: 0,
  };
}

export function readAt(state: ReadableState, entry: StateEntry): PlacedObject {
  return readPlaced(state.bytes.subarray(entry.start, entry.end), entry, state.formatVersion);
}

export function subjectOfObject(object: PlacedObject): Subject {
  const type = isOutput(object) ? object.address : parseAddress(object.address).type;
  return { type, address: object.address, value: object.attributes, marks: object.sensitivePaths };
}

export function outputChanges(before: ReadableState | undefined, after: ReadableState): ObjectChange[] {
  const unmatched = new Map((before ? outputEntries(before) : []).map((entry) => [entry.address, entry]));
  const changes: ObjectChange[] = [];
  for (const entry of outputEntries(after)) {
    const earlier = unmatched.get(entry.address);
    unmatched.delete(entry.address);
    if (!before || !earlier) {
      changes.push({ kind: 'created', after: entry });
      continue;
    }
    const [old, now] = [readAt(before, earlier), readAt(after, entry)];
    const same =
      jsonEqual(old.attributes, now.attributes) && old.sensitivePaths.length === now.sensitivePaths.length;
    if (!same) changes.push({ kind: 'updated', before: earlier, after: entry });
  }
  return [
    ...changes,
    ...[...unmatched.values()].map((entry): ObjectChange => ({ kind: 'removed', before: entry })),
  ];
}

export async function changesBetween(
  before: ReadableState | undefined,
  after: ReadableState,
): Promise<ObjectChange[]> {
  return [...(await inSlices(compareInSteps(before, after))), ...outputChanges(before, after)];
}
