import type { JsonValue } from '#core';
import type { CallOperation, Diagnostic, RunPhase, RunRecord } from '../../recording/src/records.js';
import type { ObjectIdentity } from './resources.js';
import type { CallStatus, RunCall } from './runs.js';

/**
 * `GET /api/v1/runs/{id}/steps`: the run's changes, the data that its apply read, and every other call that
 * failed, was retried or was changed by a rule. They are in the order in which they ended, and those that
 * never did come last, so the numbers are final once the run has stopped.
 */
export interface RunStep {
  /** Counts from 1. */
  readonly step: number;
  readonly operation: string;
  readonly address?: string;
  readonly status: CallStatus;
  /** Absent where only the engine's messages tell of the change: `terraform_data`, or a run without the tap. */
  readonly call?: RunCall;
}

/** `GET /api/v1/runs/{id}/steps/{step}/state`: the objects after a step. Step 0 is before the first. */
export interface StepObject extends ObjectIdentity {
  readonly tainted: boolean;
  /** Whether this step added or changed it. */
  readonly changed: boolean;
  readonly attributes: JsonValue;
}

/** `GET /api/v1/runs/{id}/attempts`: every try that failed, and the success of a change or a retried call. */
export interface RunAttempt {
  /** Resumes the list or stream after this attempt. */
  readonly cursor: string;
  readonly call: number;
  readonly phase: RunPhase;
  /** The call's own, or `read` for a poll during its wait. */
  readonly operation: CallOperation;
  readonly resourceType?: string;
  readonly address?: string;
  /** Counts from 1. */
  readonly attempt: number;
  readonly outcome: 'succeeded' | 'failed';
  readonly endedAt: string;
  /** Since the first of these tries began. */
  readonly elapsedMs: number;
  readonly retryable?: boolean;
  readonly rule?: string;
  /** Absent when no further try followed. */
  readonly delayMs?: number;
  readonly returnedObject: boolean;
  /** The run has no plan to say which values are secret, so the diagnostics are left out. */
  readonly withheld: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

/** `GET /api/v1/runs/{id}/recording`, to planners and above: what a replay needs. Nothing is redacted. */
export interface RawRecording {
  readonly records: readonly RunRecord[];
}
