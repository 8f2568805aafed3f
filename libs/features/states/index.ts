export { derive, derivedUpTo, listEvent, type Derivation } from './derive.js';
export { describeList, type Derived, type DerivedList, derivedAggregate } from './domain/derived.js';
export type { DoubtEnding, DoubtEvent, OpenDoubts } from './domain/doubt-events.js';
export { nextSerial } from './domain/editing.js';
export {
  APPLY_OPERATION,
  IMPORT_OPERATION,
  MANUAL_OPERATION,
  PLAN_OPERATION,
  POSSIBLE_APPLIES,
  UNKNOWN_OPERATION,
  mayBeApply,
  type VersionFacts,
  isStateEvent,
  isVersionType,
  makesVersion,
  operationName,
  type RecoveryReported,
  type StateEvent,
  type VersionEvent,
  type WriteIntent,
} from './domain/events.js';
export {
  currentVersion,
  readableDocument,
  requestPrint,
  stateAggregate,
  type HeldLock,
  type StateHead,
} from './domain/head.js';
export { requireUnlocked, StateLockedError, traceOf } from './domain/locking.js';
export type { CopyFacts } from './domain/mirror-events.js';
export { requireHosted, USE_ITS_BACKEND, type MirrorHead } from './domain/mirror-head.js';
export { parseStateName } from './domain/name.js';
export { requireOwnName } from './domain/workspace-head.js';
export type { WorkspaceFacts } from './domain/workspace-events.js';
export {
  decideDelete,
  decideWrite,
  unapprovedWrite,
  versionEvents,
  type Draft,
  type WriteStanding,
} from './domain/writing.js';
export { digestOf, draftVersion, removedBy, scanBeside, withOrphans } from './drafts.js';
export { forgetOrphans } from './edits.js';
export { engineOperations } from './engine-operations.js';
export {
  changesBetween,
  isOutput,
  outputEntries,
  outputName,
  readAt,
  readPlaced,
  subjectOfObject,
  type PlacedObject,
  type Placement,
} from './entries.js';
export { statesFeature } from './feature.js';
export { deletedStates, listStates, projectedHead, stateSummary } from './list-states.js';
export type { LockRequest, UnlockRequest } from './locks.js';
export { attributeLock, attributeVersion, noteRun } from './projection.js';
export { countRejectedWrites } from './rejected-writes.js';
export type { RunRules, StateDecision } from './run-rules.js';
export { addressMatcher, selectObjects, selector } from './selection.js';
export { commitEdit, requireEditableHere } from './staging.js';
export {
  commitToState,
  keyIdOf,
  sealNote,
  stateHead,
  stateStream,
  stateVault,
  type Caller,
} from './state-streams.js';
export {
  authorOf,
  countUnapprovedVersions,
  lastOpaqueVersion,
  lastReadable,
  lastWrittenAt,
  originOfVersion,
  runsOfVersions,
  versionThen,
  versionsOfRun,
  versionsWithSerial,
  appliedSince,
} from './version-rows.js';
export { followingStates, type StateProjection, type VersionStep } from './version-steps.js';
export {
  findVersion,
  inspectVersion,
  isBeforeFirstVersion,
  listVersions,
  openVersion,
  requireCopied,
  requireReadable,
} from './versions.js';
export { expectWrite } from './writes.js';
