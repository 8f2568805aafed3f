import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { DocumentRef } from '#domain';
import type { PieceTable } from './piece-table.js';

/** How many manifests may depend on one another before a whole one is written. */
export const MAX_MANIFEST_DEPTH = 32;

const HASH_SLICE_BYTES = 4 * 1024 * 1024;

/** MD5 because the engine sends and expects it. It guards against accidents; GCM guards against people. */
export interface HashedBytes {
  readonly bytes: Buffer;
  readonly md5: Buffer;
}

export interface Document extends HashedBytes {
  readonly ref: DocumentRef;
  readonly table: PieceTable;
  /** How many manifests lie between this one and a whole one. */
  readonly depth: number;
}

/** Hashes in slices, so that a large state does not hold up other requests. */
export async function hashed(bytes: Buffer): Promise<HashedBytes> {
  const hash = createHash('md5');
  for (let start = 0; start < bytes.length; start += HASH_SLICE_BYTES) {
    if (start > 0) await nextTurn();
    hash.update(bytes.subarray(start, start + HASH_SLICE_BYTES));
  }
  return { bytes, md5: hash.digest() };
}

export function documentKey({ key, packs }: DocumentRef): string {
  return `${key}/${packs.join()}`;
}
