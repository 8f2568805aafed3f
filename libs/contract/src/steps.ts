import { parseJson, type JsonValue } from '#core';
import type { CallOperation, Diagnostic, RunPhase, RunRecord } from '../../recording/src/records.js';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { ObjectIdentity, RevealQuery } from './common.js';
import { PAGING, REVEAL } from './declaring/common-fields.js';
import { wholeNumber } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { CallStatus, RunCall } from './runs.js';

/**
 * The run's changes, the data that its apply read, and every other call that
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

/** Work of an apply that is no provider call, of which only the engine's messages tell. Times are the runner's. */
export interface RunTask {
  /** Resumes the list after this task's last change. */
  readonly cursor: string;
  /** Unique in the run. */
  readonly task: number;
  /**
   * `change`: of a `terraform_data`, or of any object without the tap.
   * `evaluation`: a condition or an expression of a resource that failed.
   */
  readonly kind: 'change' | 'provisioner' | 'evaluation';
  /** The change's action, or the provisioner's type. */
  readonly operation?: string;
  /** For an evaluation whose instance the engine did not name, its resource and file. */
  readonly subject: string;
  /** `ended`: the engine went on without saying how a provisioner ended. Only `on_failure = continue` lets that be badly. */
  readonly status: 'running' | 'succeeded' | 'ended' | 'failed' | 'in-doubt';
  /** Set for a provisioner that failed under `on_failure = continue`, which does not fail its object. */
  readonly continued?: boolean;
  /** For an evaluation, when it was reported. */
  readonly startedAt: string;
  /** Without `-json` the engine reports failures only at its end, so for those this is an upper bound. */
  readonly durationMs?: number;
}

/** The objects after a step. Step 0 is before the first. */
export interface StepObject extends ObjectIdentity {
  readonly tainted: boolean;
  /** Whether this step added or changed it. */
  readonly changed: boolean;
  readonly attributes: JsonValue;
}

/** Every try that failed, and the success of a change or a retried call. */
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

export const stepOperations = {
  listSteps: operation('GET /runs/:id/steps', {
    summary: "A run's changes and failures, in the order in which they ended",
    needs: 'query',
    query: { ...PAGING, ...REVEAL },
    result: returns.page<RunStep>('RunStep'),
  }),
  listStepObjects: operation('GET /runs/:id/steps/:step/state', {
    summary: 'The objects after a step',
    needs: 'query',
    params: { step: wholeNumber('The step; 0 is before the first.') },
    query: { ...PAGING, ...REVEAL },
    result: returns.page<StepObject>('StepObject'),
  }),
  listTasks: operation('GET /runs/:id/tasks', {
    summary:
      "A run's provisioners and its other work without a provider call, in the order of their last change",
    needs: 'query',
    query: PAGING,
    result: returns.page<RunTask>('RunTask'),
  }),
  listAttempts: operation('GET /runs/:id/attempts', {
    summary: "A run's attempts, with how each was classified",
    needs: 'query',
    query: { ...PAGING, ...REVEAL },
    result: returns.page<RunAttempt>('RunAttempt'),
  }),
  followAttempts: operation('GET /runs/:id/attempts/events', {
    summary: 'Each attempt as it ends',
    needs: 'query',
    query: PAGING,
    result: returns.events<RunAttempt>('RunAttempt'),
  }),
  readRecording: operation('GET /runs/:id/recording', {
    summary: 'Every record of a run, for a replay; secrets included',
    needs: 'read-raw',
    result: returns.file(),
  }),
};

/** Walks through a recorded run. No engine is needed. */
export class StepsApi {
  constructor(private readonly transport: Transport) {}

  list(run: string, query: RevealQuery = {}): List<RunStep> {
    return this.transport.list(stepOperations.listSteps, { ...query, id: run });
  }

  /** The objects after a step; 0 is before the first. */
  state(run: string, step: number, query: RevealQuery = {}): List<StepObject> {
    return this.transport.list(stepOperations.listStepObjects, { ...query, id: run, step });
  }

  /** In the order of their last change. */
  tasks(run: string): List<RunTask> {
    return this.transport.list(stepOperations.listTasks, { id: run });
  }

  /** In the order in which they ended. */
  attempts(run: string, query: RevealQuery = {}): List<RunAttempt> {
    return this.transport.list(stepOperations.listAttempts, { ...query, id: run });
  }

  followAttempts(run: string, options: FollowOptions = {}): AsyncIterable<RunAttempt> {
    return this.transport.follow(stepOperations.followAttempts, { id: run }, options);
  }

  /** Every record of the run, secrets and all. */
  async recording(run: string): Promise<RawRecording> {
    const bytes = await this.transport.call(stepOperations.readRecording, { id: run });
    return parseJson(new TextDecoder().decode(bytes)) as unknown as RawRecording;
  }
}
