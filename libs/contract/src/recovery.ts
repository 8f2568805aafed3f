import type { JsonValue } from '#core';
import { EDIT_TERMS, PAGING } from './declaring/common-fields.js';
import { flag, optional, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { BatchReceipt, RunStatus, UnrecoveredRun } from './recording.js';

export interface RecoveredObject {
  readonly address: string;
  readonly deposed?: string;
  readonly change: 'added' | 'updated' | 'removed';
  readonly tainted: boolean;
  readonly movedFrom?: string;
}

/** A mutation whose effect the recovered state may lack. */
export interface CallInDoubt {
  /**
   * `unanswered`: it began and no answer was recorded. `unattributed`: it was answered, but the tap could
   * not tell for which object. `untapped`: it succeeded, and its values were not recorded.
   */
  readonly cause: 'unanswered' | 'unattributed' | 'untapped';
  readonly operation: string;
  readonly address?: string;
  readonly resourceType?: string;
  readonly call?: number;
  readonly sent?: JsonValue;
  readonly id?: string;
  /** The few values that best tell the object apart, by path. */
  readonly identifying: Readonly<Record<string, JsonValue>>;
  /** For a create: the engine's command that imports its object. */
  readonly importCommand?: string;
  readonly advice: string;
}

/** An object that someone else wrote after the run did. Their version is kept. */
export interface RecoveryConflict {
  readonly address: string;
  readonly cause: 'both-changed' | 'held-elsewhere';
  /** The attributes of what the run left there, which the state will not hold. */
  readonly unmerged: readonly JsonValue[];
  /** For each of them, the few values that best tell it apart. */
  readonly identifying: readonly Readonly<Record<string, JsonValue>>[];
  readonly advice: string;
}

export interface RecoveryNote {
  readonly address: string;
  readonly kind: 'provisioner-unfinished' | 'wait-unfinished' | 'inputs-unknown';
  readonly advice: string;
}

/** `GET /api/v1/runs/{id}/recovery` previews, and `POST` answers with what it did. */
export interface RecoveryReport {
  readonly run: string;
  readonly state: string;
  readonly status: RunStatus;
  /** Rises when the run or its state changes. Send it back to recover only what this preview shows. */
  readonly revision: number;
  /** Whether the run's lock is, or was, released. */
  readonly unlocks: boolean;
  /** The version that was written; absent in a preview, and when none was needed. */
  readonly version?: number;
  /** The run is fenced off, and its results wait under this id for the engine to push them. */
  readonly staged?: string;
  readonly changes: readonly RecoveredObject[];
  readonly inDoubt: readonly CallInDoubt[];
  readonly conflicts: readonly RecoveryConflict[];
  readonly notes: readonly RecoveryNote[];
  /** Why the server cannot rebuild this state, in which case the run can only be dismissed. */
  readonly unrecoverable?: string;
  /** The ids of the doubts that it put on the state; absent in a preview. */
  readonly raisedDoubts?: readonly string[];
}

/** `GET /api/v1/runs/{id}/recoveries`, oldest first: what each recovery or dismissal of the run reported. */
export interface KeptRecovery extends RecoveryReport {
  readonly time: string;
  readonly actor: string;
  readonly reason?: string;
}

/** `POST /api/v1/runs/{id}/recovery`. Before it, `POST /api/v1/runs/{id}/spool` takes a spool file's bytes. */
export interface RecoverRun {
  /** Fails with `run_moved_on` if the run or its state has changed since the preview with this revision. */
  readonly revision?: number;
  /** Does not wait for the run's lease to pass. */
  readonly force?: boolean;
  /** Releases the lock and gives up the run's results. */
  readonly dismiss?: boolean;
  readonly reason?: string;
  /** Needed for a mirrored state that lacks results: see `mirrors.exportStaged`. Recover again after the push. */
  readonly stage?: boolean;
}

export const recoveryOperations = {
  listUnrecoveredRuns: operation('GET /states/:state/unrecovered-runs', {
    summary: 'The oldest 100 runs with results that no version may hold',
    needs: 'query',
    result: returns.page<UnrecoveredRun>('UnrecoveredRun'),
  }),
  previewRecovery: operation('GET /runs/:id/recovery', {
    summary: 'What recovering the run would do',
    needs: 'query',
    result: returns.json<RecoveryReport>('RecoveryReport'),
  }),
  listRecoveries: operation('GET /runs/:id/recoveries', {
    summary: 'The report of each recovery or dismissal of the run, oldest first',
    needs: 'query',
    query: PAGING,
    result: returns.page<KeptRecovery>('KeptRecovery'),
  }),
  recover: operation('POST /runs/:id/recovery', {
    summary: 'Fence the run off, write its results as a version, and release its lock',
    needs: 'write',
    body: {
      revision: optional(
        wholeNumber(
          'The revision of the preview; the recovery is refused if the run or its state has changed.',
        ),
      ),
      force: flag("Do not wait for the run's lease to pass."),
      dismiss: flag("Release the lock and give up the run's results."),
      reason: EDIT_TERMS.reason,
      stage: EDIT_TERMS.stage,
    } satisfies FieldsOf<RecoverRun>,
    result: returns.json<RecoveryReport>('RecoveryReport'),
  }),
  uploadSpool: operation('POST /runs/:id/spool', {
    summary: 'Add the records that the run spooled while the server was out of reach',
    needs: 'write',
    upload: {},
    result: returns.json<BatchReceipt>('BatchReceipt'),
  }),
};
