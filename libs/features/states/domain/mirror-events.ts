import type { DocumentRef, DomainEvent, PayloadRef } from '#core';

/** How something that another backend holds reached the ledger. */
export interface CopyFacts {
  /** Who sent it, which says nothing of who wrote it. */
  readonly by: string;
  /** It was what the backend held at the time. */
  readonly current?: true;
  /** The endpoint or the machine that it was read from, where the location does not say. */
  readonly server?: string;
  /** Its place in the backend's own history. Absent for a pull. */
  readonly listed?: { readonly id: string; readonly time: string };
}

/** An edit of a mirrored state that the engine has yet to push. */
export interface StagedEdit {
  readonly id: string;
  readonly document: DocumentRef;
  /** JSON of the events that a hosted state would have got. */
  readonly events: PayloadRef;
}

export interface MatchedCopy {
  readonly copy: CopyFacts;
  /** The version that has its content. Absent when it was left out. */
  readonly version?: number;
  readonly who?: string;
  readonly operation?: string;
}

export type MirrorEvent =
  | DomainEvent<'StateMirrored', { readonly location: string; readonly namedWithin?: string }>
  | DomainEvent<'NameAccepted' | 'StateMigrated', { readonly location: string }>
  | DomainEvent<'CopyMatched', MatchedCopy>
  | DomainEvent<'ApplyAnnounced', { readonly endedRuns: readonly string[] }>
  | DomainEvent<'EditStaged', StagedEdit>;
