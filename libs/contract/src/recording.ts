import type { RunCommand, RunContext } from '../../recording/src/records.js';

export const MAX_BATCH_BYTES = 64 * 1024 * 1024;

/** `POST /api/v1/states/{name}/runs`, as a planner or above; answered with a RunSession. */
export interface StartRun {
  readonly command: RunCommand;
  readonly context: RunContext;
  /**
   * When applying a saved plan: the SHA-256 of its file, in hex. The run that made the plan is continued
   * if it is still waiting; if it was made for another state the answer is `plan_for_other_state`.
   */
  readonly planFileSha256?: string;
  /** The run whose remaining changes this one finishes. */
  readonly resumes?: string;
}

export interface RunSession {
  readonly id: string;
  /** Authenticates the routes below, and is the engine's backend password. */
  readonly token: string;
  /** Whether this continues a saved plan's run, whose plan is therefore already recorded. */
  readonly continued: boolean;
  /** The `first` of the next batch. */
  readonly nextRecord: number;
  /** A number above that of every call recorded so far. */
  readonly nextCall: number;
  /** A run that is silent for this long counts as interrupted; send a batch at least three times as often. */
  readonly leaseMs: number;
  /** 32 bytes in base64, for this run's spool. The server keeps it; never write it to disk. */
  readonly spoolKey: string;
  /** 32 bytes in base64, the same for every run of the state, for HMAC-SHA-256 of write-only values. */
  readonly fingerprintKey: string;
  /** False when the state is encrypted by the engine, so that the server could not recover it. */
  readonly recoverable: boolean;
}

export interface BatchReceipt {
  readonly nextRecord: number;
  /**
   * The run was sealed by a recovery, or has ended. The batch is kept, but no call that it starts may be
   * sent to a provider: record each as CallFailed `not-sent`, go on reporting calls in flight, and stop.
   */
  readonly fenced: boolean;
  /** For a batch with ApplyStarted: another run that must be recovered first, so the apply may not begin. */
  readonly blockedBy?: string;
}

/**
 * `GET /api/v1/states/{name}/unrecovered-runs` lists the runs with results that no version holds.
 * While there is one, starting an apply or a destroy fails with `unrecovered_run`.
 */
export interface UnrecoveredRun {
  readonly id: string;
  /** Within its lease, but without the lock: it is about to end, or has just been killed. */
  readonly running: boolean;
  readonly actor: string;
  readonly startedAt: string;
  readonly lastSeenAt: string;
}
