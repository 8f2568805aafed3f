import type { PayloadRef } from '#core';
import type { DoubtEnding, DoubtEvent, OpenDoubts } from '#features/states';
import type { OpenDoubt } from './open-doubt.js';

const MAX_NAMED_DOUBTS = 20;
const MAX_NAMED_ADDRESS_LENGTH = 400;

/** What a decision does to a state's doubts. Those that stay open are given as they now are. */
export type DoubtChange = { readonly doubts: readonly OpenDoubt[] } & (
  | { readonly type: 'DoubtsRaised' | 'DoubtsRepeated' }
  | { readonly type: 'DoubtsSettled'; readonly how: DoubtEnding; readonly note?: PayloadRef }
);

export function openAfter(open: readonly OpenDoubt[], { type, doubts }: DoubtChange): OpenDoubt[] {
  const byId = new Map(open.map((doubt) => [doubt.id, doubt]));
  for (const doubt of doubts) {
    if (type === 'DoubtsSettled') byId.delete(doubt.id);
    else if (type === 'DoubtsRaised' || byId.has(doubt.id))
      byId.set(doubt.id, { ...byId.get(doubt.id), ...doubt });
  }
  return [...byId.values()];
}

export function doubtEvent(change: DoubtChange, open: OpenDoubts | undefined): DoubtEvent {
  const first = change.doubts
    .slice(0, MAX_NAMED_DOUBTS)
    .map(({ id, address }) => ({ id, address: address?.slice(0, MAX_NAMED_ADDRESS_LENGTH) }));
  const data = { count: change.doubts.length, first, open };
  return change.type === 'DoubtsSettled'
    ? { type: change.type, data: { ...data, how: change.how, note: change.note } }
    : { type: change.type, data };
}

/** Leaves out those that this run has already repeated, so that it can say so twice. */
export function repeating(doubts: readonly OpenDoubt[], by: NonNullable<OpenDoubt['repeated']>): DoubtChange {
  const fresh = doubts.filter(({ repeated }) => by.run === undefined || repeated?.run !== by.run);
  return { type: 'DoubtsRepeated', doubts: fresh.map((doubt) => ({ ...doubt, repeated: by })) };
}
