export { decrypt, encrypt, KEY_BYTES } from './cipher.js';
export { documentKey, hashed, type Document, type HashedBytes } from './documents/document.js';
export { decodePieces, encodePieces } from './documents/manifest.js';
export { readDocument, readPieces } from './documents/read-document.js';
export type { Match } from './documents/sharing.js';
export { writeDocument } from './documents/write-document.js';
export { Keyring, type MasterKeySource } from './keyring.js';
export { PackStore } from './pack-store.js';
export { Vault, Vaults } from './vault.js';
