import type { JsonObject } from '#core';
import type { ValuePath } from '../../terraform/src/values/value-path.js';
import type { PartialRefresh, PlanDiscarded, ReadsSkipped } from './partial-refresh.js';

/** A value that crossed the tap, decoded with the provider's schema. */
export interface RecordedValue {
  /** As a state's `attributes` holds it, dynamic parts as `{value, type}`. Unknown and write-only parts are null. */
  readonly value: JsonObject | null;
  readonly unknown?: readonly ValuePath[];
  /** Every attribute that the schema calls sensitive, also where it is null. */
  readonly sensitive?: readonly ValuePath[];
}

/** An object as a provider returned it, with all that a state keeps of it. A null value means it is gone. */
export interface RecordedObject extends RecordedValue {
  readonly schemaVersion: number;
  /** Base64. */
  readonly private?: string;
  readonly identity?: JsonObject;
  readonly identitySchemaVersion?: number;
}

/** A place in the configuration, as the engine names it. */
export interface SourceLocation {
  readonly file: string;
  readonly line: number;
  /** The heading of the block around it, such as `resource "aws_vpc" "main"`. */
  readonly block?: string;
}

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  /** Without the engine's source snippet, which may quote a secret. */
  readonly detail?: string;
  readonly address?: string;
  /** Only the engine's own report of a diagnostic has one. */
  readonly location?: SourceLocation;
}

export type RunPhase = 'plan' | 'apply';

/**
 * What a call does. `create`, `update`, `delete` and `invoke` (an action) are the mutations. A `lookup` is
 * tfledger's own, made to look for an object in doubt; so is a `read-back`, made just before or after an apply,
 * and a `verify`, which makes up for a read that a quick plan skipped.
 */
export type CallOperation =
  | 'create'
  | 'update'
  | 'delete'
  | 'invoke'
  | 'read'
  | 'read-data'
  | 'import'
  | 'plan'
  | 'lookup'
  | 'read-back'
  | 'verify'
  | 'other';

interface Timed {
  /** The runner's clock, in milliseconds since 1970. */
  readonly at: number;
}

interface OfCall extends Timed {
  /** Unique in the run, and rising. */
  readonly call: number;
}

export interface FileRead {
  readonly name: string;
  readonly fingerprint: string;
}

/** Follows the upload of the plan, or stands alone when the engine saved none. */
export interface PlanRecorded extends Timed {
  readonly type: 'PlanRecorded';
  readonly mode: 'normal' | 'destroy' | 'refresh-only';
  /** False for a partial refresh too, so that a reader who knows of none takes no object for read. */
  readonly refreshed: boolean;
  readonly partial?: PartialRefresh;
  readonly targets: readonly string[];
  /** OpenTofu's `-exclude`. */
  readonly excludes?: readonly string[];
  /** Of the file as the engine wrote it, in hex. */
  readonly planFileSha256?: string;
  /** The files that the configuration's expressions read, each with a keyed fingerprint of its content. */
  readonly files?: readonly FileRead[];
}

export interface PlanApproved extends Timed {
  readonly type: 'PlanApproved';
  /**
   * `resumed`: every change was approved in the run that this one resumes.
   * `no-changes`: there was nothing to ask about, and the apply only saves the refreshed state.
   * `reviewed`: the server found it to be a plan that was approved in another run.
   */
  readonly how: 'prompt' | 'auto-approve' | 'saved-plan' | 'resumed' | 'no-changes' | 'reviewed';
}

/** Durable before the engine starts to apply. Calls before it belong to the plan. */
export interface ApplyStarted extends Timed {
  readonly type: 'ApplyStarted';
}

/** The lock that the apply's engine has in another backend. */
export interface LockSeen extends Timed {
  readonly type: 'LockSeen';
  readonly id: string;
}

/** For a mutation, durable before the provider is called. */
export interface CallStarted extends OfCall {
  readonly type: 'CallStarted';
  /** The protocol's name for it, such as `ApplyResourceChange`. */
  readonly method: string;
  readonly operation: CallOperation;
  /** The provider's source address. */
  readonly provider: string;
  readonly protocol?: 5 | 6;
  readonly alias?: string;
  /** Tells apart the provider's configured instances within one phase. */
  readonly connection?: number;
  readonly resourceType?: string;
  /** The instance, as the engine prints it. Absent when the tap cannot tell. */
  readonly address?: string;
  /** The key of the deposed object, when the plan names one. */
  readonly deposed?: string;
  /** Absent for provider configuration and ephemeral resources, which are never stored. */
  readonly request?: {
    readonly prior?: RecordedValue;
    readonly planned?: RecordedValue;
    readonly config?: RecordedValue;
    readonly importId?: string;
  };
  /** Identifies the request in a replay. It must not depend on anything that is never stored. */
  readonly requestDigest?: string;
  /** The configured write-only values, under the session's `fingerprintKey`. */
  readonly writeOnly?: readonly { readonly path: ValuePath; readonly fingerprint: string }[];
}

/** What a provider answered. */
export interface CallAnswer {
  /** The new, read, planned or imported object. A failed create that has one leaves it tainted. */
  readonly object?: RecordedObject;
  readonly diagnostics?: readonly Diagnostic[];
  /**
   * The response message as the engine got it, in base64, for replay, which needs the apply's calls only.
   * Cut a schema down to the types that the plan uses.
   */
  readonly wire?: string;
}

/** For a mutation, durable before the engine sees the answer. */
export interface CallSucceeded extends OfCall, CallAnswer {
  readonly type: 'CallSucceeded';
}

export interface CallFailed extends OfCall, CallAnswer {
  readonly type: 'CallFailed';
  /** `error`: the provider answered with one. `no-answer`: it died or was cut off, so the call is in doubt. */
  readonly reason: 'error' | 'no-answer' | 'not-sent';
}

/** One failed try of a call. The last try also ends the call, with CallFailed. */
export interface AttemptFailed extends OfCall, CallAnswer {
  readonly type: 'AttemptFailed';
  /** Counts from 1. */
  readonly attempt: number;
  /** What was tried: the call's own operation, or `read` for a poll during its wait. */
  readonly operation?: CallOperation;
  readonly retryable: boolean;
  /** Names the rule that decided. */
  readonly rule?: string;
  /** Absent when no further try follows. */
  readonly delayMs?: number;
}

/** Durable before a mutation is sent again, so that a run which was sealed meanwhile does not send it. */
export interface AttemptStarted extends OfCall {
  readonly type: 'AttemptStarted';
  readonly attempt: number;
}

/** Makes a mutation's result durable before a wait holds it back from the engine. */
export interface WaitStarted extends OfCall, CallAnswer {
  readonly type: 'WaitStarted';
  readonly timeoutMs: number;
}

export interface WaitedField {
  readonly path: string;
  readonly pattern: string;
  /** Absent while the path does not resolve. */
  readonly seen?: string;
  readonly matched: boolean;
}

export interface WaitProgress extends OfCall {
  readonly type: 'WaitPolled' | 'WaitTimedOut';
  readonly fields: readonly WaitedField[];
}

/** The `write_only`, `unordered` and `ignore_drift` entries of one rule in tfledger.yaml, as they are written. */
export interface DeclaredRule {
  /** An object must fit both lists. An empty list fits all. */
  readonly types: readonly string[];
  readonly targets: readonly string[];
  readonly writeOnly: readonly { readonly path: string; readonly placeholder?: string }[];
  readonly unordered: readonly { readonly path: string; readonly key?: string }[];
  readonly ignoreDrift?: readonly string[];
}

/** What only the runner can know of the attributes in a plan. It comes just before PlanRecorded. */
export interface AttributesDescribed extends Timed {
  readonly type: 'AttributesDescribed';
  /** From the providers' schemas, so there are none without the tap. */
  readonly types: readonly {
    readonly type: string;
    /** Paths that no configuration can set. */
    readonly computedOnly: readonly string[];
    /** Attributes and blocks that the provider may fill in when the configuration leaves them out. */
    readonly defaulted: readonly string[];
  }[];
  /** The paths in each `ignore_changes`, by the resource's address without keys. The empty path is `all`. */
  readonly ignored: readonly { readonly address: string; readonly paths: readonly string[] }[];
}

/** Follows the `read-back` calls on one connection before its first change, or all of those after the apply. */
export interface ObjectsRead extends Timed {
  readonly type: 'ObjectsRead';
  readonly when: 'before' | 'after';
  readonly connection?: number;
}

/** Before a job's first call, if it is tapped and has such rules. */
export interface RulesDeclared extends Timed {
  readonly type: 'RulesDeclared';
  readonly rules: readonly DeclaredRule[];
}

/** A rule changed an answer. The call's end holds what the engine got; this holds the provider's own. */
export interface RuleApplied extends OfCall {
  readonly type: 'RuleApplied';
  readonly rule: string;
  readonly path: string;
  readonly original?: RecordedValue;
}

/**
 * A line of the engine's `-json` stream about one object. It is all that is known of provisioners, of
 * `terraform_data`, and of a run without the tap. Send it promptly: a create with a provisioner is
 * recovered as tainted unless its `apply_complete` arrived.
 */
export interface EngineReported extends Timed {
  readonly type: 'EngineReported';
  readonly event:
    | 'apply_start'
    | 'apply_complete'
    | 'apply_errored'
    | 'provision_start'
    | 'provision_complete'
    | 'provision_errored';
  readonly address: string;
  /** The engine's word: `create`, `update`, `delete`, `read` and so on. */
  readonly action?: string;
  readonly idKey?: string;
  readonly idValue?: string;
  readonly provisioner?: string;
}

/** A diagnostic as the engine reported it, whether its own or a provider's. */
export interface EngineDiagnosed extends Timed {
  readonly type: 'EngineDiagnosed';
  readonly diagnostic: Diagnostic;
}

/** The last record of a job, but for its read-back. Others need not wait for that, as the state is already saved. */
export interface RunFinished extends Timed {
  readonly type: 'RunFinished';
  /** `planned`: a plan was saved, which another job may apply. `cancelled`: not approved, or stopped. */
  readonly outcome: 'succeeded' | 'planned' | 'failed' | 'cancelled';
  readonly exitCode: number;
  /** A read-back follows. */
  readonly readsBack?: boolean;
}

/** A new kind needs only to be listed here: the server stores kinds that it does not know. */
export type RunRecord =
  | PlanRecorded
  | ReadsSkipped
  | PlanDiscarded
  | PlanApproved
  | ApplyStarted
  | LockSeen
  | CallStarted
  | CallSucceeded
  | CallFailed
  | AttemptFailed
  | AttemptStarted
  | WaitStarted
  | WaitProgress
  | RulesDeclared
  | AttributesDescribed
  | ObjectsRead
  | RuleApplied
  | EngineReported
  | EngineDiagnosed
  | RunFinished;

/** Takes a call's operation, or the action in a plan or a message of the engine. */
export function isObjectChange(action: string | undefined): boolean {
  return action === 'create' || action === 'update' || action === 'delete';
}

export function isMutation(operation: CallOperation): boolean {
  return isObjectChange(operation) || operation === 'invoke';
}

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
  /** Set when the engine keeps the state in another backend. */
  readonly mirror?: {
    readonly location: string;
    /** False for a state that OpenTofu encrypts, which is not copied. */
    readonly copies: boolean;
    /** The run's private directory. The processes that name it on its host are the run's. */
    readonly marker?: string;
    /** Whoever has the same one can see the run's processes. Containers and users may share a host's name and not this. */
    readonly processTable?: string;
  };
  /** Set when the directory is one in which Terragrunt runs the engine. */
  readonly terragrunt?: {
    /** The unit's own directory, of which `directory` may be a copy. Absent when it was not found. */
    readonly unit?: string;
    /** The blocks whose outputs it reads. Absent when they are not known, which leaves the state's links as they are. */
    readonly dependencies?: readonly UnitDependency[];
  };
}

/** A `dependency` block of a Terragrunt unit. It has either `state` or `location`. */
export interface UnitDependency {
  /** The block's label. */
  readonly name: string;
  /** The state in this ledger that it reads. */
  readonly state?: string;
  /** Where another backend keeps the state that it reads. */
  readonly location?: string;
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

/**
 * `PUT /api/v1/runs/{id}/artifacts/{kind}`, with the run's token and the bytes as the body. Upload both
 * before PlanRecorded. The server removes the backend's settings from a plan file before it stores it.
 * `GET` returns them, to planners and above.
 */
export type ArtifactKind = 'plan-json' | 'plan-file';

export const MAX_BATCH_RECORDS = 500;

/** How many objects a plan changes, by action; moves and imports are counted as `move` and `import` too. */
export type ChangeCounts = Readonly<Record<string, number>>;
