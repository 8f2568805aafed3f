import type { Steps } from '#core';
import { IN_PARENT, pushPiece, UNSTORED, type Piece } from './piece-table.js';

/** Bytes at `to` in the new document that are known to equal those at `from` in its parent. */
export interface Match {
  readonly from: number;
  readonly to: number;
  readonly length: number;
}

/** A shorter match costs more as a piece than as compressed bytes. */
const MIN_SHARED_BYTES = 64;

/** Grows the matches over whatever is equal around them, and joins those that meet. */
function* widen(parent: Buffer, bytes: Buffer, matches: readonly Match[]): Steps<Match[]> {
  const widened: Match[] = [];
  let [to, end, shift] = [0, 0, 0];
  for (const next of [...matches, { from: parent.length, to: bytes.length, length: 0 }]) {
    yield;
    if (next.to < end) continue;
    while (end < next.to && bytes[end] === parent[end + shift]) end++;
    const nextShift = next.from - next.to;
    let nextTo = next.to;
    while (nextTo > end && bytes[nextTo - 1] === parent[nextTo - 1 + nextShift]) nextTo--;
    if (nextTo !== end || nextShift !== shift) {
      widened.push({ from: to + shift, to, length: end - to });
      [to, shift] = [nextTo, nextShift];
    }
    end = next.to + next.length;
  }
  return [...widened, { from: to + shift, to, length: end - to }];
}

/** The new document as ranges of its parent, and ranges that must be stored. */
export function* shareWithParent(parent: Buffer, bytes: Buffer, matches: readonly Match[]): Steps<Piece[]> {
  const ordered = matches.toSorted((a, b) => a.to - b.to);
  const pieces: Piece[] = [];
  let covered = 0;
  for (const { from, to, length } of yield* widen(parent, bytes, ordered)) {
    if (length < MIN_SHARED_BYTES) continue;
    pushPiece(pieces, { pack: UNSTORED, offset: covered, length: to - covered });
    pushPiece(pieces, { pack: IN_PARENT, offset: from, length });
    covered = to + length;
  }
  pushPiece(pieces, { pack: UNSTORED, offset: covered, length: bytes.length - covered });
  return pieces;
}
