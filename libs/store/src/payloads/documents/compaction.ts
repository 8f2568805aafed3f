import { PACK_BYTES } from '../compression.js';
import { pushPiece, UNSTORED, type Piece } from './piece-table.js';

/** A pack is sparse when a document uses less of it than this. */
const SPARSE_BYTES = PACK_BYTES / 2;
export const MAX_SPARSE_PACKS = 64;
const SPARSE_PACKS_KEPT = 16;

/** The sparse packs that the pieces use, fullest first. */
export function sparsePacks(pieces: readonly Piece[]): number[] {
  const used = new Map<number, number>();
  for (const { pack, length } of pieces) {
    if (pack !== UNSTORED) used.set(pack, (used.get(pack) ?? 0) + length);
  }
  return [...used]
    .filter(([, bytes]) => bytes < SPARSE_BYTES)
    .sort(([, a], [, b]) => b - a)
    .map(([pack]) => pack);
}

/** Marks what lies in the emptiest packs to be stored again, so that reading never touches many. */
export function compact(pieces: readonly Piece[]): Piece[] {
  const dropped = new Set(sparsePacks(pieces).slice(SPARSE_PACKS_KEPT));
  const compacted: Piece[] = [];
  let offset = 0;
  for (const piece of pieces) {
    pushPiece(compacted, dropped.has(piece.pack) ? { pack: UNSTORED, offset, length: piece.length } : piece);
    offset += piece.length;
  }
  return compacted;
}
