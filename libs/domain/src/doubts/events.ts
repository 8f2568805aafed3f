import type { DoubtCause, DoubtSettlement } from '#contract';
import type { DomainEvent, PackedRef, PayloadRef } from '#core';

/** A doubt as it is stored, encrypted. What was sent stays in the run's records. */
export interface OpenDoubt {
  readonly id: string;
  readonly run: string;
  readonly call?: number;
  readonly operation: 'create' | 'invoke';
  readonly address?: string;
  readonly resourceType?: string;
  readonly provider?: string;
  readonly alias?: string;
  readonly cause: DoubtCause;
  readonly startedAt: string;
  readonly raisedAt: string;
  readonly unprovisioned: boolean;
  /** The create failed and left an object, which the engine would have tainted. */
  readonly failed?: boolean;
  readonly objectId?: string;
  readonly repeated?: { readonly time: string; readonly actor: string; readonly run?: string };
  /** The id of another object that has had its address since. Importing that one again settles nothing. */
  readonly rivalId?: string;
}

/** A state's open doubts: few bytes for its head, however many they are. */
export interface OpenDoubts {
  readonly count: number;
  /** JSON of every OpenDoubt, oldest first. */
  readonly list: PackedRef;
}

export interface DoubtsData {
  /** How many doubts the event is about, and the first of them. */
  readonly count: number;
  readonly first: readonly Pick<OpenDoubt, 'id' | 'address'>[];
  /** What is open after it; absent when nothing is. */
  readonly open?: OpenDoubts;
}

export type DoubtEvent =
  | DomainEvent<'DoubtsRaised' | 'DoubtsRepeated', DoubtsData>
  | DomainEvent<'DoubtsSettled', DoubtsData & { readonly how: DoubtSettlement; readonly note?: PayloadRef }>;
