import type { RunRecord } from './run-records.js';

export const MAX_BATCH_RECORDS = 500;
export const MAX_BATCH_BYTES = 64 * 1024 * 1024;

export type RunCommand = 'plan' | 'apply' | 'destroy' | 'drift-check' | 'adopt';

/** Where one job of a run took place. A saved plan's run has two: the plan's and the apply's. */
export interface RunContext {
  readonly engine: { readonly name: 'terraform' | 'tofu'; readonly version: string };
  /** Versions by source address, such as `registry.terraform.io/hashicorp/random`. */
  readonly providers: readonly { readonly source: string; readonly version: string }[];
  /** False under `--no-tap`: the recording then holds the engine's messages and no calls. */
  readonly tapped: boolean;
  /** Whether OpenTofu is configured to encrypt the state. */
  readonly encryptsState?: boolean;
  /** The engine's arguments, without the values of `-var` and `-backend-config`. */
  readonly args: readonly string[];
  readonly git?: {
    readonly commit: string;
    readonly branch?: string;
    /** False only if the files are known to be the commit's. */
    readonly dirty: boolean;
    /** `changes`: the files could not be compared. `commit`: nor could the commit be read, and it is the CI job's word. */
    readonly unchecked?: 'changes' | 'commit';
  };
  readonly ciUrl?: string;
  readonly host?: string;
  readonly directory?: string;
}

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

/**
 * `POST /api/v1/runs/{id}/records`, with the run's token; answered with a BatchReceipt once durable.
 * Records are numbered from 0 through the whole run, and those the server already has are skipped, so a
 * batch can be repeated or regrouped; one that leaves a gap fails with `record_gap`. Send one batch at a
 * time. An empty batch is a heartbeat.
 */
export interface RecordBatch {
  readonly first: number;
  readonly records: readonly RunRecord[];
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
 * `PUT /api/v1/runs/{id}/artifacts/{kind}`, with the run's token and the bytes as the body. Upload both
 * before PlanRecorded. The server removes the backend's settings from a plan file before it stores it.
 * `GET` returns them, to planners and above.
 */
export type ArtifactKind = 'plan-json' | 'plan-file';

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
