export { breathing, inSlices } from './breathing.js';
export { Journal, type Committed, type Decide } from './journal/journal.js';
export { stateIdOf } from './journal/state-id.js';
export { Ledger } from './ledger.js';
export { DEFAULT_LIMITS, type Limits } from './limits.js';
export { createBackup } from './log/backup/backup.js';
export { checkBackup, restoreBackup } from './log/backup/restore.js';
export { formatCheckpoint, parseCheckpoint, type Checkpoint } from './log/checkpoint.js';
export { openEventStore } from './log/open.js';
export { NO_STREAM, type EventStore, type StoredRecord } from './log/port.js';
export { recordAt, scanLog } from './log/scan.js';
export { verifyChain } from './log/verify.js';
export { decrypt, encrypt, KEY_BYTES } from './payloads/cipher.js';
export { PACK_BYTES } from './payloads/compression.js';
export { documentKey, hashed, type Document, type HashedBytes } from './payloads/documents/document.js';
export { fileBuffer } from './payloads/documents/file-buffer.js';
export { decodePieces, encodePieces } from './payloads/documents/manifest.js';
export { readPieces } from './payloads/documents/read-document.js';
export { Keyring, type MasterKeySource } from './payloads/keyring.js';
export { MasterKeys } from './payloads/master-keys.js';
export { StateFiles, type StateFile } from './payloads/state-files.js';
export { Vault, Vaults } from './payloads/vault.js';
export { readCheckpoint } from './runtime/checkpoint.js';
export { damagedStates, requireIntact } from './runtime/damage.js';
export { eraseState } from './runtime/erase.js';
export type { HeavyWorker, OnError } from './runtime/follower.js';
export type { ProjectionLag } from './runtime/lag.js';
export {
  ALIASES,
  aliasesOf,
  ALL_PARTITIONS,
  isAnyHeavy,
  isKnownState,
  isState,
  listPartitions,
  partitionOfCategory,
  partitionsInScope,
  partitionsNamed,
  partitionsOfStreams,
  partitionsWithAlias,
  requireKnownState,
  type Partitions,
} from './runtime/partitions.js';
export { begunStates, projectedPositions, SET_ASIDE, setAsidePartitions } from './runtime/progress.js';
export { loadJson, type LoggedEvent, type Projection, type ProjectionContext } from './runtime/projection.js';
export { fromJson, isAmong, precompiled, queryBuilder, toJson, type Json } from './runtime/query-builder.js';
export type { Reactor } from './runtime/reactors.js';
export { ReadModels, type ReadModelSettings } from './runtime/read-models.js';
export { reachedBy, Tables, withinScope } from './runtime/tables.js';
export { unreadyStates, View, type Moment } from './runtime/view.js';
export { isCorruption } from './sqlite-files.js';
