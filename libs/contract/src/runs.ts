import type { JsonValue } from '#core';
import type { PartialRefresh } from '../../recording/src/partial-refresh.js';
import type {
  ArtifactKind,
  CallOperation,
  ChangeCounts,
  Diagnostic,
  PlanApproved,
  RunContext,
  RunPhase,
  WaitedField,
} from '../../recording/src/records.js';
import type { FollowOptions } from './client/event-stream.js';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import type { FieldChange, ObjectIdentity, RevealQuery } from './common.js';
import { PAGING, REVEAL, SCOPE } from './declaring/common-fields.js';
import { flag, optional, text, wholeNumber, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import { ARTIFACT_KIND } from './declaring/run-fields.js';
import type { BatchReceipt, RunStatus, UnrecoveredRun } from './recording.js';
import { recoveryOperations, type KeptRecovery, type RecoverRun, type RecoveryReport } from './recovery.js';

/** All that a run's plan does or found. Only a `complete` plan that counts nothing has no changes. */
export interface RunEffects {
  /** The counts of a plan that `failed` cover only what the engine got to. With `none` they are 0. */
  readonly plan: 'complete' | 'failed' | 'none';
  /** Whether `-target` or `-exclude` left part of the state out. */
  readonly targeted: boolean;
  /** How many objects a partial refresh did not read. */
  readonly unread?: number;
  readonly objects: ChangeCounts;
  /** Outputs that are added, changed or removed. */
  readonly outputs: number;
  /** Invocations of actions. */
  readonly actions: number;
  /** Objects that the refresh found to differ from the state, harmlessly or not. An apply takes them into it. */
  readonly drift: number;
  /** For a drift check: the real findings that it saw, those that state has taken in too. */
  readonly findings?: number;
  /** The same in a few words, for people. */
  readonly text: string;
}

export interface RunSummary {
  readonly id: string;
  readonly state: string;
  readonly status: RunStatus;
  /** Set when it is `planned` and the state has changed since, so that the engine would refuse its plan. */
  readonly stale?: boolean;
  readonly command: string;
  /** False for a plain engine command, of which only the lock and the writes are known. */
  readonly recorded: boolean;
  /** Who started it. */
  readonly actor: string;
  /** Who made its plan. Absent when the ledger did not see that, as for a plan that the plain engine saved. */
  readonly planner?: string;
  /** Who approved the plan, or the one that it resumes. Absent when there was nothing to approve. */
  readonly approver?: string;
  /** For an apply that rests on a review: all who approved, of whom `approver` is the first, and in which run. */
  readonly approvers?: readonly string[];
  readonly approvedIn?: string;
  /** An admin, who is then its `approver`, applied it past the state's protections. */
  readonly overridden?: boolean;
  /** Who has approved and rejected its own plan. Whether that is enough is in its Review. */
  readonly verdicts?: { readonly approved: readonly string[]; readonly rejected: readonly string[] };
  /** Who applied the plan. Absent until the apply starts. */
  readonly applier?: string;
  readonly startedAt: string;
  readonly lastSeenAt: string;
  readonly endedAt?: string;
  /** How long it worked, without the waits for review and recovery. Absent while it runs, or if that is not known. */
  readonly durationMs?: number;
  /** Whether it has stopped, and still holds the lock or has results that no version holds. */
  readonly needsRecovery: boolean;
  readonly holdsLock: boolean;
  /** The versions that it wrote or was recovered into. */
  readonly versions: readonly number[];
  /** Counts objects only, so an empty one does not mean that nothing changes: see `effects`. */
  readonly changes?: ChangeCounts;
  /** Absent for a plain engine command. */
  readonly effects?: RunEffects;
  /** The checkout that its plan was made from. */
  readonly git?: RunContext['git'];
  /** The checkout of the job that took up a saved plan. */
  readonly appliedFrom?: RunContext['git'];
  readonly ciUrl?: string;
  readonly engine?: { readonly name?: string; readonly version: string };
  readonly resumes?: string;
}

export interface RunJob extends RunContext {
  readonly actor: string;
  readonly startedAt: string;
}

export interface RunPlan {
  readonly mode: string;
  /** False for a partial refresh too. */
  readonly refreshed: boolean;
  readonly partial?: PartialRefresh;
  readonly targets: readonly string[];
  readonly excludes: readonly string[];
  /** The version that it was made from; 0 for an empty state. */
  readonly version: number;
  readonly errored: boolean;
  /** The first 500 of each that `effects` counts. */
  readonly outputs: readonly { readonly name: string; readonly action: string }[];
  readonly actions: readonly { readonly address: string; readonly triggeredBy?: string }[];
  /** The `action` is `delete` for an object that is gone. */
  readonly drift: readonly (ObjectIdentity & { readonly action: string })[];
}

export interface RunApproval {
  readonly actor: string;
  readonly time: string;
  readonly how: PlanApproved['how'];
  /** For `resumed`: the approval that it rests on, at the start of the chain of resumed runs. */
  readonly original?: {
    readonly run: string;
    readonly actor: string;
    readonly time: string;
    readonly how: PlanApproved['how'];
  };
}

/** An error names the call or the task that failed with it, where that is known. */
export interface RunDiagnostic extends Diagnostic {
  readonly call?: number;
  readonly task?: number;
}

export interface RunDetail extends RunSummary {
  readonly jobs: readonly RunJob[];
  readonly plan?: RunPlan;
  readonly approval?: RunApproval;
  /** The newest run that went on with its changes, at the end of the chain of resumes. */
  readonly resumedBy?: { readonly id: string; readonly status: RunStatus };
  /** For an apply that has stopped: how many of its approved changes to objects it did not finish. */
  readonly changesLeft?: number;
  /** Why its apply cannot be replayed, if the recording already shows that. */
  readonly unreplayable?: string;
  readonly diagnostics: readonly RunDiagnostic[];
  /** The members of each dependency cycle that the engine reported, in its order. */
  readonly cycles: readonly (readonly string[])[];
  readonly callCount: number;
  readonly exitCode?: number;
}

/** What stands beside a changed field in its object or block, as a rule's port does beside its CIDR. */
export interface FieldContext {
  /** Of the block; empty for the object itself. */
  readonly path: string;
  /** Set when the path is the block's old place in a list, where another block may stand now. */
  readonly former?: boolean;
  /** The indexes of the change's `fields` that are in this block. */
  readonly fields: readonly number[];
  readonly values: JsonValue;
}

/** What the plan does, without the objects that it leaves alone. */
export interface RunChange {
  readonly address: string;
  readonly deposed?: string;
  readonly action: string;
  readonly reason?: string;
  readonly createBeforeDestroy: boolean;
  readonly replacePaths: readonly string[];
  readonly movedFrom?: string;
  readonly importing: boolean;
  /** Absent for an import by identity. */
  readonly importId?: string;
  /** The types of its block's provisioners, if it is created or deleted. Their commands are in no plan. */
  readonly provisioners?: readonly string[];
  readonly before: JsonValue;
  readonly after: JsonValue;
  /** How `after` differs from `before`, changed secrets included, without the fields that are unknown. */
  readonly fields: readonly FieldChange[];
  /** The fields that are known only after apply. */
  readonly unknown: readonly string[];
  /** The old values of those, where they have one. */
  readonly unknownBefore?: readonly FieldChange[];
  /** For an update or a replacement: that of its first 50 `fields`. */
  readonly context?: readonly FieldContext[];
}

/** `GET /api/v1/runs/{id}/outputs`. Its paths begin with `value`. A failed plan gives no values. */
export interface RunOutputChange extends Pick<RunChange, 'action' | 'fields' | 'unknown' | 'unknownBefore'> {
  readonly name: string;
}

export type CallStatus = 'running' | 'waiting' | 'succeeded' | 'failed' | 'in-doubt' | 'not-sent';

export interface CallAttempt {
  readonly attempt: number;
  /** The call's own, or `read` for a poll during its wait. */
  readonly operation: CallOperation;
  readonly endedAt: string;
  readonly retryable: boolean;
  readonly rule?: string;
  readonly delayMs?: number;
  readonly diagnostics: readonly Diagnostic[];
}

export interface CallWait {
  readonly startedAt: string;
  readonly timeoutMs: number;
  readonly polls: number;
  readonly timedOut: boolean;
  /** As last seen. */
  readonly fields: readonly WaitedField[];
}

export interface ScopeRunsQuery {
  /** A glob over state names. Every state in the token's scope by default. */
  readonly scope?: string;
}

export interface CallQuery {
  readonly address?: string;
  readonly call?: number;
  /** Only mutations, and calls that failed, were retried or were changed by a rule. */
  readonly notable?: boolean;
  /** In the order of their last change, so that a call comes again after each. */
  readonly byChange?: boolean;
  readonly reveal?: boolean;
}

/** `GET /api/v1/runs/{id}/calls`, in the order in which they began. Times are the runner's. */
export interface RunCall {
  /** Resumes the list or stream after this call. */
  readonly cursor: string;
  readonly call: number;
  readonly phase: RunPhase;
  readonly method: string;
  readonly operation: CallOperation;
  readonly provider: string;
  readonly alias?: string;
  readonly resourceType?: string;
  readonly address?: string;
  readonly deposed?: string;
  readonly status: CallStatus;
  readonly startedAt: string;
  readonly durationMs?: number;
  /** Made for a quick plan that was thrown away. Unless it is a read, its values are withheld. */
  readonly discarded?: boolean;
  /** Until a run's plan says which values are secret, nothing that its providers sent or got is shown. */
  readonly withheld: boolean;
  readonly request?: {
    readonly prior?: JsonValue;
    readonly planned?: JsonValue;
    readonly config?: JsonValue;
    readonly importId?: string;
    /** The write-only fields that had a value. */
    readonly writeOnly?: readonly string[];
  };
  readonly response?: JsonValue;
  readonly diagnostics: readonly Diagnostic[];
  /** How often the call was tried, the last time included. */
  readonly attemptCount: number;
  /** The tries that failed. */
  readonly attempts: readonly CallAttempt[];
  readonly wait?: CallWait;
  readonly rules: readonly { readonly rule: string; readonly path: string; readonly original?: JsonValue }[];
}

/** The run's page in the web UI. */
export function runPage(url: string, { state, id }: Pick<RunSummary, 'state' | 'id'>): string {
  return `${url}/ui/run?state=${encodeURIComponent(state).replaceAll('%2F', '/')}&id=${id}`;
}

const CALL_FILTERS = {
  ...PAGING,
  address: optional(text('Only the calls for this instance.')),
  call: optional(wholeNumber('Only this call.')),
  notable: flag('Only mutations, and calls that failed, were retried or were changed by a rule.'),
};

export const runOperations = {
  listRuns: operation('GET /states/:state/runs', {
    summary: 'Runs, newest first',
    needs: 'query',
    query: PAGING,
    result: returns.page<RunSummary>('RunSummary'),
  }),
  listRunsInScope: operation('GET /runs', {
    summary: "The runs of the states in the token's scope, newest first",
    needs: 'query',
    query: { ...PAGING, ...SCOPE } satisfies FieldsOf<ScopeRunsQuery>,
    result: returns.page<RunSummary>('RunSummary'),
  }),
  showRun: operation('GET /runs/:id', {
    summary: 'One run',
    needs: 'query',
    query: REVEAL,
    result: returns.json<RunDetail>('RunDetail'),
  }),
  listRunChanges: operation('GET /runs/:id/changes', {
    summary: "What a run's plan changes, and why",
    needs: 'query',
    query: { ...PAGING, ...REVEAL },
    result: returns.page<RunChange>('RunChange'),
  }),
  listRunOutputs: operation('GET /runs/:id/outputs', {
    summary: "The outputs that a run's plan changes",
    needs: 'query',
    query: { ...PAGING, ...REVEAL },
    result: returns.page<RunOutputChange>('RunOutputChange'),
  }),
  listCalls: operation('GET /runs/:id/calls', {
    summary: "A run's provider calls, with what was sent and answered",
    needs: 'query',
    query: {
      ...CALL_FILTERS,
      ...REVEAL,
      byChange: flag('In the order of their last change, so that a call comes again after each.'),
    } satisfies FieldsOf<CallQuery>,
    result: returns.page<RunCall>('RunCall'),
  }),
  followCalls: operation('GET /runs/:id/calls/events', {
    summary: 'Each call, again whenever it changes',
    needs: 'query',
    query: CALL_FILTERS,
    result: returns.events<RunCall>('RunCall'),
  }),
  readArtifact: operation('GET /runs/:id/artifacts/:kind', {
    summary: "The plan's JSON, or its file without backend settings; secrets included",
    needs: 'read-raw',
    params: ARTIFACT_KIND,
    result: returns.file('application/octet-stream'),
  }),
};

/** A run is named by its id, or by four or more characters from its start. */
export class RunsApi {
  constructor(private readonly transport: Transport) {}

  /** Newest first. */
  list(state: string): List<RunSummary> {
    return this.transport.list(runOperations.listRuns, { state });
  }

  /** Across states, newest first. */
  inScope(query: ScopeRunsQuery = {}): List<RunSummary> {
    return this.transport.list(runOperations.listRunsInScope, query);
  }

  get(id: string, query: RevealQuery = {}): Promise<RunDetail> {
    return this.transport.call(runOperations.showRun, { ...query, id });
  }

  changes(id: string, query: RevealQuery = {}): List<RunChange> {
    return this.transport.list(runOperations.listRunChanges, { ...query, id });
  }

  outputs(id: string, query: RevealQuery = {}): List<RunOutputChange> {
    return this.transport.list(runOperations.listRunOutputs, { ...query, id });
  }

  calls(id: string, query: CallQuery = {}): List<RunCall> {
    return this.transport.list(runOperations.listCalls, { ...query, id });
  }

  /** Each call, and again whenever it changes. */
  followCalls(
    id: string,
    query: Omit<CallQuery, 'byChange' | 'reveal'> = {},
    options: FollowOptions = {},
  ): AsyncIterable<RunCall> {
    return this.transport.follow(runOperations.followCalls, { ...query, id }, options);
  }

  /** The plan's JSON or file, secrets and all. */
  artifact(id: string, kind: ArtifactKind): Promise<Uint8Array> {
    return this.transport.call(runOperations.readArtifact, { id, kind });
  }

  /** Oldest first. */
  unrecovered(state: string): List<UnrecoveredRun> {
    return this.transport.list(recoveryOperations.listUnrecoveredRuns, { state });
  }

  previewRecovery(id: string): Promise<RecoveryReport> {
    return this.transport.call(recoveryOperations.previewRecovery, { id });
  }

  recover(id: string, request: RecoverRun = {}): Promise<RecoveryReport> {
    return this.transport.call(recoveryOperations.recover, { ...request, id });
  }

  /** The report of each recovery or dismissal of the run, oldest first. */
  recoveries(id: string): List<KeptRecovery> {
    return this.transport.list(recoveryOperations.listRecoveries, { id });
  }

  uploadSpool(id: string, spool: Uint8Array): Promise<BatchReceipt> {
    return this.transport.call(recoveryOperations.uploadSpool, { id, file: spool });
  }
}
