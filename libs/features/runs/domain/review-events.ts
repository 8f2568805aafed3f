import type { DomainEvent, EventContext, PayloadRef } from '#core';

export interface Approver {
  readonly actor: string;
  readonly time: string;
}

export interface StoredVerdict extends Approver {
  readonly approves: boolean;
}

/** Why a run may apply its plan. `unreviewed`: the state's protections ask for no approval. */
export interface Clearance {
  readonly how: 'approved' | 'resumed' | 'overridden' | 'unreviewed';
  /** The run that was approved, or the one that is resumed. */
  readonly run?: string;
  readonly approvers: readonly Approver[];
}

/** The review feature decides these. They are in the run's stream, so that none can pass a change of its plan. */
export type ReviewEvent =
  | DomainEvent<'RunApproved' | 'RunRejected' | 'ProtectionOverridden', { readonly note?: PayloadRef }>
  | DomainEvent<'ApprovalSpent' | 'RunResumed', { readonly by: string }>
  | DomainEvent<'ApplyCleared', Clearance>;

export interface ReviewHead {
  /** The latest of each actor. */
  readonly verdicts?: readonly StoredVerdict[];
  /** The run that last took its approval. */
  readonly spentBy?: string;
  /** On a protected state, the run that last took up what it left. */
  readonly resumedBy?: string;
  readonly clearance?: Clearance;
}

export function evolveReview(
  head: ReviewHead,
  event: ReviewEvent,
  { actor, time }: EventContext,
): ReviewHead {
  switch (event.type) {
    case 'RunApproved':
    case 'RunRejected': {
      const others = head.verdicts?.filter((verdict) => verdict.actor !== actor) ?? [];
      return { verdicts: [...others, { actor, time, approves: event.type === 'RunApproved' }] };
    }
    case 'ApprovalSpent':
      return { spentBy: event.data.by };
    case 'RunResumed':
      return { resumedBy: event.data.by };
    case 'ApplyCleared':
      return { clearance: event.data };
    case 'ProtectionOverridden':
      return {};
  }
}
