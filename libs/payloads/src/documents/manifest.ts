import { decode, encode } from '@msgpack/msgpack';
import type { Piece } from './piece-table.js';

export interface Manifest {
  /** The packs of the parent's manifest, when pieces point into a parent. */
  readonly parent?: readonly number[];
  readonly md5: Buffer;
  readonly pieces: readonly Piece[];
}

type StoredManifest = [parent: readonly number[] | null, md5: Uint8Array, pieces: Uint8Array];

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
  const triples = decode(bytes) as number[];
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
  const [parent, md5, pieces] = decode(bytes) as StoredManifest;
  return { parent: parent ?? undefined, md5: Buffer.from(md5), pieces: decodePieces(pieces) };
}
