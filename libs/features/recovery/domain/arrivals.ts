import { groupBy, type JsonValue, type Steps } from '#core';
import {
  compareInSteps,
  identifyingId,
  parseAddress,
  readEntry,
  type ReadableState,
  type StateEntry,
} from '#terraform';
import type { DoubtChange } from './changes.js';
import type { OpenDoubt } from './open-doubt.js';

/** An object that a version has at an address where the one before had none, or another. */
export interface Arrival {
  readonly address: string;
  readonly type: string;
  readonly id?: string;
  readonly attributes: JsonValue;
}

/** Who made a version, and at which addresses they imported. */
export interface Writer {
  readonly time: string;
  readonly actor: string;
  readonly run?: string;
  readonly imported: (address: string) => boolean;
}

const idAt = (state: ReadableState, entry: StateEntry): string | undefined =>
  identifyingId(readEntry(state, entry).attributes.id);

/** Only those of the types in doubt are read. */
export function* arrivalsOf(
  previous: ReadableState | undefined,
  next: ReadableState,
  doubts: readonly OpenDoubt[],
): Steps<Arrival[]> {
  const types = new Set(doubts.map(({ resourceType }) => resourceType));
  const arrivals: Arrival[] = [];
  for (const { before, after } of yield* compareInSteps(previous, next)) {
    yield;
    if (!after || after.deposed !== undefined) continue;
    const { mode, type } = parseAddress(after.address);
    if (mode !== 'managed' || !types.has(type)) continue;
    const { attributes } = readEntry(next, after);
    const id = identifyingId(attributes.id);
    const wasThere = previous && before?.address === after.address && idAt(previous, before) === id;
    if (!wasThere) arrivals.push({ address: after.address, type, id, attributes });
  }
  return arrivals;
}

/** Whether an arrival's values agree with those that a doubt's call was answered with, if these are known. */
export type Agreement = (doubt: OpenDoubt, arrival: Arrival) => boolean | undefined;

/**
 * An arrival settles a doubt when it is the object that the call was answered with, or when it was imported at
 * the address of the only doubt that it could be. Any other at that address may be a duplicate.
 */
export function judgeArrivals(
  open: readonly OpenDoubt[],
  arrivals: readonly Arrival[],
  { imported, ...by }: Writer,
  agrees: Agreement,
): DoubtChange[] {
  const creates = open.filter(({ operation }) => operation === 'create');
  const atAddress = groupBy(creates, ({ address }) => address);
  const withId = groupBy(creates, ({ objectId }) => identifyingId(objectId));
  withId.delete(undefined);
  const adopted = new Set<OpenDoubt>();
  const occupants = new Map<OpenDoubt, Arrival>();
  for (const arrival of arrivals) {
    const { address, type, id } = arrival;
    // The fold has already told what became of a run's own calls.
    const here = (atAddress.get(address) ?? []).filter(({ run }) => run !== by.run);
    // Two regions or accounts may have the same id, so it takes two more signs out of address, import and values.
    const isSame = (doubt: OpenDoubt): boolean =>
      doubt.address === address
        ? imported(address) || doubt.run === by.run || agrees(doubt, arrival) !== false
        : imported(address) && agrees(doubt, arrival) === true;
    const known = (withId.get(id) ?? []).filter((doubt) => doubt.resourceType === type && isSame(doubt));
    const unknown = here.filter(
      (doubt) => identifyingId(doubt.objectId) === undefined && (id === undefined || doubt.repeatId !== id),
    );
    const [only, another] = known.length > 0 ? known : imported(address) ? unknown : [];
    if (only && !another) adopted.add(only);
    for (const doubt of here) occupants.set(doubt, arrival);
  }
  const repeated = [...occupants]
    .filter(([doubt]) => !adopted.has(doubt))
    .map(([doubt, { id }]) => ({ ...doubt, repeated: by, repeatId: id }));
  return [
    { type: 'DoubtsSettled', how: 'adopted', doubts: [...adopted] },
    { type: 'DoubtsRepeated', doubts: repeated },
  ];
}
