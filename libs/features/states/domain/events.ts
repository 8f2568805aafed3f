import { categoryOf, type DocumentRef, type DomainEvent, type PayloadRef, type Recorded } from '#core';
import type { OpaqueState, OrphanReason } from '#terraform';
import type { DoubtEvent } from './doubt-events.js';
import type { CopyFacts, MirrorEvent } from './mirror-events.js';
import type { WorkspaceEvent } from './workspace-events.js';

/** A lock as its client describes it. Only `id` takes part in decisions; the rest is the client's word. */
export interface LockClaim {
  readonly id: string;
  readonly operation: string;
  readonly who: string;
  readonly engineVersion: string;
  readonly created?: string;
  readonly note?: PayloadRef;
  /** Names the request, by which the server takes the lock back if it could not say that it was granted. */
  readonly request?: string;
  /** A print of the token, where the protocol knows a lock by nothing else. */
  readonly tokenPrint?: string;
}

/** The operation in the lock of the engine's `import`, the only command that writes under it. */
export const IMPORT_OPERATION = 'OperationTypeInvalid';

export const PLAN_OPERATION = 'OperationTypePlan';
export const APPLY_OPERATION = 'OperationTypeApply';

/** The cloud protocol's locks name none. */
export const UNKNOWN_OPERATION = 'unknown';

export const POSSIBLE_APPLIES: readonly string[] = [APPLY_OPERATION, UNKNOWN_OPERATION];

/** The operation of a lock that a person holds. */
export const MANUAL_OPERATION = 'manual';

/** A stored state file, and what could be read from its outside. */
export interface StateContent {
  readonly document: DocumentRef;
  readonly size: number;
  /** A keyed fingerprint of the bytes. */
  readonly digest: string;
  /** Decimal text, as serials are 64 bits wide. */
  readonly serial?: string;
  readonly lineage?: string;
  readonly engineVersion?: string;
  readonly opaque?: OpaqueState['reason'];
}

export interface VersionFacts extends StateContent {
  readonly version: number;
}

/** The lock under which something happened. */
export interface LockTrace {
  readonly lockId?: string;
  readonly operation?: string;
  readonly who?: string;
}

/** The data of every event that makes a version. */
export interface VersionData extends LockTrace {
  readonly written: VersionFacts;
  /** The reason that a person gave. */
  readonly note?: PayloadRef;
  /** Set when it was written to another backend. */
  readonly copy?: CopyFacts;
}

export interface ObjectName {
  readonly address: string;
  readonly deposed?: string;
  /** In OrphanRemoved. */
  readonly reason?: OrphanReason;
}

/** The first objects of a list; a longer one is whole in the payload `all`, as JSON. */
export interface ObjectList {
  readonly count: number;
  readonly first: readonly ObjectName[];
  readonly all?: PayloadRef;
}

export interface ObjectsData {
  readonly version: number;
  readonly objects: ObjectList;
}

/** Only a `forced` write or a `migration` may change the lineage or lower the serial. */
export type WriteIntent = 'normal' | 'forced' | 'migration';

export type RejectionReason =
  'locked' | 'stale-lock' | 'other-lineage' | 'stale-serial' | 'fenced' | 'mirrored' | 'bound' | 'unapproved';

export type ObjectsEvent = DomainEvent<
  'ResourceRemoved' | 'ResourceTainted' | 'ResourceUntainted' | 'OrphanRemoved',
  ObjectsData
>;

export type WriteRejected = DomainEvent<
  'WriteRejected',
  {
    /** Counts 1, 2, 3… per state. */
    readonly number: number;
    readonly reason: RejectionReason;
    readonly content: StateContent;
    readonly lockId?: string;
  }
>;

/** The report of a recovery or a dismissal, in the same append as what that did. */
export type RecoveryReported = DomainEvent<
  'RecoveryReported',
  {
    readonly how: 'recovered' | 'dismissed';
    /** How many of the run's records it covers. */
    readonly records: number;
    readonly findings: PayloadRef;
    readonly note?: PayloadRef;
  }
>;

export type StateEvent =
  | DomainEvent<'LockAcquired', LockClaim & { readonly endedRuns?: readonly string[] }>
  | DomainEvent<'LockRepeated', LockTrace & Pick<LockClaim, 'request'>>
  | DomainEvent<'LockWithdrawn', LockTrace & Pick<LockClaim, 'request'>>
  | DomainEvent<'LockReleased', LockTrace>
  | DomainEvent<'LockForced', LockTrace & { readonly holder: string; readonly note?: PayloadRef }>
  | DomainEvent<'StateWritten', VersionData & { readonly intent: WriteIntent }>
  | DomainEvent<'StateImported', VersionData & { readonly batch: string; readonly fileTime?: string }>
  | DomainEvent<'StateRecovered', VersionData & { readonly records: number }>
  | DomainEvent<'StateEdited' | 'StateCopied', VersionData>
  | DomainEvent<'StateRolledBack', VersionData & { readonly to: number }>
  | DomainEvent<'StateDeleted', { readonly version: number; readonly copy?: CopyFacts }>
  | DomainEvent<'StatePurged', { readonly generation: number; readonly versions: number }>
  | DomainEvent<'UnapprovedWriteFound', { readonly version: number }>
  | WriteRejected
  | RecoveryReported
  | DoubtEvent
  | MirrorEvent
  | WorkspaceEvent
  | ObjectsEvent;

export type VersionEvent = Extract<StateEvent, { data: VersionData }>;

export function isStateEvent(event: Recorded): event is Recorded<StateEvent> & { readonly state: string } {
  return categoryOf(event.stream) === 'state';
}

const VERSION_TYPES: Record<VersionEvent['type'], true> = {
  StateWritten: true,
  StateImported: true,
  StateRecovered: true,
  StateEdited: true,
  StateCopied: true,
  StateRolledBack: true,
};

export function isVersionType(type: string): boolean {
  return Object.hasOwn(VERSION_TYPES, type);
}

export function makesVersion<Event extends StateEvent>(event: Event): event is Event & VersionEvent {
  return isVersionType(event.type);
}

/** A write to another backend or to a workspace may be one, unless its lock says otherwise. */
export function mayBeApply({ type, data: { operation } }: VersionEvent): boolean {
  return operation === undefined ? type === 'StateCopied' : POSSIBLE_APPLIES.includes(operation);
}

/** The engine's names for its commands, as people say them. */
export function operationName(operation: string): string {
  if (operation === IMPORT_OPERATION) return 'import';
  return operation.startsWith('OperationType')
    ? operation.replace('OperationType', '').toLowerCase()
    : operation;
}
