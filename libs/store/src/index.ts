export { breathing, inSlices } from './breathing.js';
export { createBackup } from './log/backup/backup.js';
export { checkBackup, restoreBackup } from './log/backup/restore.js';
export { EMPTY_TIP, type StreamTip } from './log/chain.js';
export { ChainedLog } from './log/chained-log.js';
export { formatCheckpoint, parseCheckpoint, type Checkpoint } from './log/checkpoint.js';
export { retryingConflicts } from './log/conflicts.js';
export { openEventStore } from './log/open.js';
export {
  LOG_START,
  NO_STREAM,
  type EventStore,
  type LogPage,
  type Position,
  type StoredRecord,
} from './log/port.js';
export { recordAt, scanLog } from './log/scan.js';
export { verifyChain } from './log/verify.js';
export { decrypt, encrypt, KEY_BYTES } from './payloads/cipher.js';
export { documentKey, hashed, type Document, type HashedBytes } from './payloads/documents/document.js';
export { fileBuffer } from './payloads/documents/file-buffer.js';
export { decodePieces, encodePieces } from './payloads/documents/manifest.js';
export { readDocument, readPieces } from './payloads/documents/read-document.js';
export type { Match } from './payloads/documents/sharing.js';
export { writeDocument } from './payloads/documents/write-document.js';
export { Keyring, type MasterKeySource } from './payloads/keyring.js';
export { MasterKeys } from './payloads/master-keys.js';
export { PackStore } from './payloads/pack-store.js';
export { Vault, Vaults } from './payloads/vault.js';
