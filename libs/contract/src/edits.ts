import type { ObjectIdentity } from './resources.js';
import type { LockSummary } from './states.js';

export interface EditTerms {
  /** Kept with the version, encrypted. */
  readonly reason?: string;
  /** The version that was previewed. The edit fails with `state_changed` if another has followed it. */
  readonly expectedVersion?: number;
}

export interface TaintRequest extends EditTerms {
  readonly target: readonly string[];
}

export interface EditOutcome {
  /** The current version: a new one, unless `objects` is empty. */
  readonly version: number;
  readonly objects: readonly ObjectIdentity[];
}

export interface RollbackRequest extends EditTerms {
  readonly version: number;
}

/** An object that was replaced since is listed twice: the new one is forgotten and the old one revived. */
export interface RollbackChange extends ObjectIdentity {
  readonly effect: 'forgotten' | 'revived' | 'reverted' | 'moved';
  readonly movedTo?: string;
}

export interface RollbackPreview {
  readonly currentVersion: number;
  /** The last version that can be read. If it is not the current one, what was written since is not among the changes. */
  readonly comparedWith: number;
  readonly changes: readonly RollbackChange[];
}

export interface RollbackOutcome {
  /** The new version. */
  readonly version: number;
}

/** The `operation` of a lock that a person holds. */
export const MANUAL_LOCK = 'manual';

export interface StateLock extends LockSummary {
  readonly state: string;
  readonly ageSeconds: number;
  readonly reason?: string;
}

export interface HoldRequest {
  readonly reason: string;
  /** `user@host`. */
  readonly who?: string;
}

export interface HeldState {
  /** Of the lock. */
  readonly id: string;
}

export interface ReleaseRequest {
  /** Of the lock that was seen, so that a newer one is never broken by mistake. */
  readonly id: string;
  /** Needed for a lock that an engine holds. */
  readonly force?: boolean;
  readonly reason?: string;
}
