import type { ArtifactKind, RecordBatch, RunCommand, RunContext } from '../../recording/src/records.js';
import { jsonFile } from './client/request.js';
import type { Transport } from './client/transport.js';
import { oneOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import { ARTIFACT_KIND, RUN_CONTEXT } from './declaring/run-fields.js';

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
  /** To show before a saved plan is applied: its versions will not name the commit that is checked out. */
  readonly commitWarning?: string;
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
  /** For a batch with ApplyStarted: the blocking checks that refuse the plan. `fenced` is then set too. */
  readonly refusedBy?: readonly string[];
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

/**
 * `interrupted`: silent for longer than its lease. `planned`: its saved plan has not been applied.
 * `finished`: a plain engine command that released its lock, whose outcome the backend is not told.
 */
export type RunStatus =
  | 'running'
  | 'interrupted'
  | 'planned'
  | 'succeeded'
  | 'failed'
  | 'cancelled'
  | 'recovered'
  | 'dismissed'
  | 'finished';

/** The configuration of a state's last recorded apply that succeeded and covered everything. */
export interface AppliedConfiguration {
  /** Absent when there is none. */
  readonly run?: string;
  /** Of each block, local, variable and module argument, under the asking run's `fingerprintKey`. */
  readonly fingerprints: readonly { readonly node: string; readonly fingerprint: string }[];
}

export const recordingOperations = {
  startRun: operation('POST /states/:state/runs', {
    summary: "Start a run, or continue a saved plan's",
    needs: 'plan',
    creates: true,
    body: {
      command: oneOf('What the run does.', ['plan', 'apply', 'destroy', 'drift-check', 'adopt']),
      context: RUN_CONTEXT,
      planFileSha256: optional(
        text('The SHA-256 of the saved plan that is applied, in hex.', { maxLength: 64 }),
      ),
      resumes: optional(text('The run that this one finishes.', { maxLength: 36 })),
    } satisfies FieldsOf<StartRun>,
    result: returns.json<RunSession>('RunSession'),
  }),
  appendRecords: operation('POST /runs/:id/records', {
    summary: "Append records, with the run's token",
    needs: 'plan',
    lateDeposit: true,
    upload: { json: 'RecordBatch', limit: { bytes: MAX_BATCH_BYTES, remedy: 'Send fewer records at once.' } },
    result: returns.json<BatchReceipt>('BatchReceipt'),
  }),
  storeArtifact: operation('PUT /runs/:id/artifacts/:kind', {
    summary: "Store the plan's file or its JSON, with the run's token",
    needs: 'plan',
    params: ARTIFACT_KIND,
    upload: {},
    result: returns.nothing(),
  }),
  showAppliedConfiguration: operation('GET /runs/:id/applied-configuration', {
    summary: 'Fingerprints of what was last applied, by which a quick plan finds the edits',
    needs: 'plan',
    result: returns.json<AppliedConfiguration>('AppliedConfiguration'),
  }),
};

/** What a runner calls. Everything but `start` needs a client with the token of the run. */
export class RecordingApi {
  constructor(private readonly transport: Transport) {}

  start(state: string, request: StartRun): Promise<RunSession> {
    return this.transport.call(recordingOperations.startRun, { ...request, state });
  }

  /** Safe to repeat. */
  append(id: string, batch: RecordBatch, signal?: AbortSignal): Promise<BatchReceipt> {
    return this.transport.call(recordingOperations.appendRecords, { id, file: jsonFile(batch) }, signal);
  }

  appliedConfiguration(id: string, signal?: AbortSignal): Promise<AppliedConfiguration> {
    return this.transport.call(recordingOperations.showAppliedConfiguration, { id }, signal);
  }

  upload(id: string, kind: ArtifactKind, bytes: Uint8Array, signal?: AbortSignal): Promise<void> {
    return this.transport.call(recordingOperations.storeArtifact, { id, kind, file: bytes }, signal);
  }
}
