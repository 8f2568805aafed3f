import {
  categoryOf,
  type DocumentRef,
  type DomainEvent,
  type KeyId,
  type PayloadRef,
  type Recorded,
  type StoredGrants,
} from '#core';
import type {
  ArtifactKind,
  CallOperation,
  ChangeCounts,
  ObjectsRead,
  PlanApproved,
  PlanRecorded,
  RunCommand,
  RunContext,
  RunFinished,
} from '#recording';
import type { ReviewEvent } from './review-events.js';

export interface JobData extends Pick<RunContext, 'engine' | 'tapped' | 'encryptsState' | 'git' | 'ciUrl'> {
  readonly command: RunCommand;
  /** Set when the engine writes to another backend. Without `copies`, the ledger does not see what it wrote. */
  readonly mirror?: { readonly copies: boolean };
  readonly terragrunt?: Pick<NonNullable<RunContext['terragrunt']>, 'dependencies'>;
  /** The whole RunContext, as JSON. */
  readonly context: PayloadRef;
  /** What the job's token may do, and its keyed hash. */
  readonly grant: StoredGrants & {
    readonly hash: string;
    /** The hash of the issued token that started the job, whose revocation fences it. */
    readonly startedWith?: string;
    /** The same for a session. */
    readonly session?: string;
  };
  readonly leaseMs: number;
  /** The state's version at the time; 0 when it had none. */
  readonly version: number;
  readonly resumes?: string;
}

export interface StoredRecords {
  readonly first: number;
  readonly count: number;
  /** With a recipe, a table of just these records. Otherwise a RecordBatch as deflated JSON, which may begin earlier. */
  readonly payload: PayloadRef;
  /** Whether it tells of a change to a real object. */
  readonly mutates: boolean;
  /** Whether it has a RulesDeclared. Format 1 does not say. */
  readonly declaresRules?: boolean;
  readonly nextCall: number;
  /** Uploaded from a spool, which is no sign of life. */
  readonly spooled?: boolean;
}

export interface RecordedPlan extends Pick<PlanRecorded, 'mode' | 'refreshed'> {
  /** Set for a partial refresh: how many objects its ReadsSkipped names. */
  readonly unread?: number;
  /** The version that the plan was made from. */
  readonly version: number;
  /** Absent when the engine saved no plan. */
  readonly json?: PayloadRef;
  /** JSON of `targets` and `excludes`; absent when the plan covers everything. */
  readonly targeting?: PayloadRef;
  /** A keyed hash of the plan file, by which the job that applies it finds this run. */
  readonly digest?: string;
}

/** What an apply starts from. */
export interface ApplyBase {
  readonly document?: DocumentRef;
  /** Of the state's stream; the run's writes all come after it. */
  readonly revision: number;
}

export interface CallData {
  readonly call: number;
  readonly operation?: CallOperation;
  readonly address?: string;
}

export type RunEnding = Pick<RunFinished, 'outcome' | 'exitCode' | 'readsBack'>;

/** `saved`: the engine itself wrote every result. */
export type Settlement = 'saved' | 'recovered' | 'dismissed';

/**
 * Every record of a run is in the payload of a RecordsStored. Those that a person would look for in the
 * log are events of their own as well; reads, plans and the engine's progress are not.
 */
export type RunEvent =
  | DomainEvent<'RunStarted', JobData & { readonly key: KeyId; readonly hasUnsharedSchemas?: true }>
  | DomainEvent<'RunContinued', JobData>
  | DomainEvent<'RunHeartbeat', Record<string, never>>
  | DomainEvent<'RecordsStored', StoredRecords>
  | DomainEvent<
      'ArtifactStored',
      { readonly kind: ArtifactKind; readonly payload: PayloadRef; readonly changes?: ChangeCounts }
    >
  | DomainEvent<'PlanRecorded', RecordedPlan>
  | DomainEvent<'PlanApproved', Pick<PlanApproved, 'how'>>
  | DomainEvent<'ApplyStarted', ApplyBase>
  | DomainEvent<'CallStarted' | 'CallSucceeded' | 'CallFailed' | 'WaitPolled' | 'WaitTimedOut', CallData>
  | DomainEvent<
      'AttemptFailed',
      CallData & {
        readonly attempt: number;
        readonly retryable: boolean;
        readonly rule?: string;
        readonly delayMs?: number;
      }
    >
  | DomainEvent<'ObjectsRead', Pick<ObjectsRead, 'when' | 'connection'>>
  | DomainEvent<'RunSucceeded' | 'RunFailed', RunEnding>
  | ReviewEvent
  | DomainEvent<'RunSealed', Record<string, never>>
  | DomainEvent<
      'RunSettled',
      { readonly how: Settlement; readonly records: number; readonly note?: PayloadRef }
    >;

/** The events of a run's calls when all goes well: thousands in a large apply. */
export function isRunTraffic(type: string): boolean {
  return type === 'RecordsStored' || type === 'CallStarted' || type === 'CallSucceeded';
}

export function runStream(id: string): string {
  return `run-${id}`;
}

export function isRunEvent(
  event: Recorded,
): event is Recorded<RunEvent> & { readonly state: string; readonly runId: string } {
  return categoryOf(event.stream) === 'run';
}
