import { createHash } from 'node:crypto';
import type { DocumentRef } from '#core';
import { breathing } from '../../breathing.js';
import type { PieceTable } from './piece-table.js';

/** How many manifests may depend on one another before a whole one is written. */
export const MAX_MANIFEST_DEPTH = 32;

/** The most that is hashed or copied without a chance to pause. */
export const SLICE_BYTES = 512 * 1024;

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
  const breathe = breathing();
  for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
    await breathe();
    hash.update(bytes.subarray(start, start + SLICE_BYTES));
  }
  return { bytes, md5: hash.digest() };
}

export function documentKey({ key, packs }: DocumentRef): string {
  return `${key}/${packs.join()}`;
}
