import type { EditTerms } from './edits.js';

/** `repetition-changed`: `count` or `for_each` was added, removed or swapped. `disabled`: OpenTofu's `enabled`. */
export type OrphanReason =
  | 'block-removed'
  | 'count-shrunk'
  | 'key-removed'
  | 'module-removed'
  | 'repetition-changed'
  | 'no-move-target'
  | 'disabled';

/** An object in state that the configuration no longer has. */
export interface Orphan {
  /** As the state has it. */
  readonly address: string;
  readonly mode: 'managed' | 'data';
  readonly reason: OrphanReason;
  /** Where a `moved` block takes it before it is destroyed. */
  readonly movedTo?: string;
}

/** The latest recorded plan that covered everything or, if there is none, the latest targeted one. */
export interface OrphanSource {
  readonly runId: string;
  readonly time: string;
  readonly targeted: boolean;
  /** Something other than recorded runs and the removal of orphans has changed the state since. */
  readonly outOfDate: boolean;
}

export interface OrphansQuery {
  readonly target?: readonly string[];
}

export interface OrphanList {
  /** The state's newest version. */
  readonly version: number;
  readonly plan: OrphanSource;
  readonly orphans: readonly Orphan[];
}

export interface ForgetOrphans extends OrphansQuery, EditTerms {
  /** Only orphans of this mode. */
  readonly mode?: Orphan['mode'];
}
