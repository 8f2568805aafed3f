import { decode, encode } from '@msgpack/msgpack';
import { isWholeMsgpack, LedgerError, orUndefined } from '#core';
import type { Piece } from './piece-table.js';

export interface Manifest {
  /** The packs of the parent's manifest, when pieces point into a parent. */
  readonly parent?: readonly number[];
  readonly md5: Buffer;
  readonly pieces: readonly Piece[];
}

type StoredManifest = [parent: readonly number[] | null, md5: Uint8Array, pieces: Uint8Array];

function damaged(): LedgerError {
  return new LedgerError('internal', 'payload_damaged', 'A manifest is damaged.', {
    remedy: 'Run tfledger verify to find the damage, and restore the store from a backup.',
  });
}

function unpackList(bytes: Uint8Array): unknown[] {
  const list = orUndefined(() => isWholeMsgpack(bytes) && decode(bytes));
  if (Array.isArray(list)) return list;
  throw damaged();
}

function isIntegers(list: unknown): list is number[] {
  return Array.isArray(list) && list.every(Number.isSafeInteger);
}

/** Triples of pack, gap and length. The gap counts from the pack's previous piece, which keeps it small. */
export function encodePieces(pieces: readonly Piece[]): Buffer {
  const ends = new Map<number, number>();
  const triples: number[] = [];
  for (const { pack, offset, length } of pieces) {
    triples.push(pack, offset - (ends.get(pack) ?? 0), length);
    ends.set(pack, offset + length);
  }
  return Buffer.from(encode(triples));
}

export function decodePieces(bytes: Uint8Array): Piece[] {
  const triples = unpackList(bytes);
  if (!isIntegers(triples) || triples.length % 3 !== 0) throw damaged();
  const ends = new Map<number, number>();
  const pieces: Piece[] = [];
  for (let at = 0; at < triples.length; at += 3) {
    const [pack, gap, length] = triples.slice(at, at + 3) as [number, number, number];
    const offset = (ends.get(pack) ?? 0) + gap;
    pieces.push({ pack, offset, length });
    ends.set(pack, offset + length);
  }
  return pieces;
}

export function encodeManifest({ parent, md5, pieces }: Manifest): Buffer {
  return Buffer.from(encode([parent ?? null, md5, encodePieces(pieces)] satisfies StoredManifest));
}

export function decodeManifest(bytes: Buffer): Manifest {
  const [parent, md5, pieces] = unpackList(bytes);
  if (!(md5 instanceof Uint8Array && pieces instanceof Uint8Array)) throw damaged();
  if (parent !== null && !isIntegers(parent)) throw damaged();
  return { parent: parent ?? undefined, md5: Buffer.from(md5), pieces: decodePieces(pieces) };
}
