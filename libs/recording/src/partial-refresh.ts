/** What a plan left unread. */
export interface PartialRefresh {
  /** tfledger's `--quick`, or the engine's own flag. */
  readonly by: 'quick' | 'minimal-refresh';
  /** For a quick plan: the apply whose configuration it was compared with, to find the edits. */
  readonly editedSince?: string;
  /** How many managed objects the state has. */
  readonly objects: number;
  readonly unread: number;
  /** Of the unread ones: how many the ledger has never known to be read, and when the others last were. */
  readonly neverSeen: number;
  readonly oldestSeen?: string;
  readonly newestSeen?: string;
}

/** Comes before the PlanRecorded of a partial refresh. It is a record apart, so that runs can share it. */
export interface ReadsSkipped {
  readonly type: 'ReadsSkipped';
  readonly at: number;
  /** As the plan names them, after its moves. */
  readonly addresses: readonly string[];
}

/** The calls so far were for a quick plan that rested on stale values. The engine plans again. */
export interface PlanDiscarded {
  readonly type: 'PlanDiscarded';
  readonly at: number;
}
