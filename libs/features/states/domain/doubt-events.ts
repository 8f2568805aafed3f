import type { DomainEvent, PackedRef, PayloadRef } from '#core';

/** `answered`: the call's answer arrived after all. */
export type DoubtEnding = 'adopted' | 'absent' | 'dismissed' | 'answered';

/** A state's open doubts: few bytes for its head, however many they are. */
export interface OpenDoubts {
  readonly count: number;
  /** JSON of every open doubt, oldest first. */
  readonly list: PackedRef;
}

export interface DoubtsData {
  /** How many doubts the event is about, and the first of them. */
  readonly count: number;
  readonly first: readonly { readonly id: string; readonly address?: string }[];
  /** What is open after it; absent when nothing is. */
  readonly open?: OpenDoubts;
}

export type DoubtEvent =
  | DomainEvent<'DoubtsRaised' | 'DoubtsRepeated', DoubtsData>
  | DomainEvent<'DoubtsSettled', DoubtsData & { readonly how: DoubtEnding; readonly note?: PayloadRef }>;
