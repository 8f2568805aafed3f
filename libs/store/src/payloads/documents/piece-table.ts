/** A run of bytes in a pack, or in one of the two sources below. */
export interface Piece {
  readonly pack: number;
  readonly offset: number;
  readonly length: number;
}

/** The bytes stand in the parent document, at `offset`. */
export const IN_PARENT = -1;

/** The bytes are not stored yet, and stand in the new document at `offset`. */
export const UNSTORED = -2;

/** Adds a piece, joining it to the last one when it follows on directly. */
export function pushPiece(pieces: Piece[], piece: Piece): void {
  if (piece.length === 0) return;
  const last = pieces.at(-1);
  if (last?.pack === piece.pack && last.offset + last.length === piece.offset) {
    pieces[pieces.length - 1] = { pack: last.pack, offset: last.offset, length: last.length + piece.length };
  } else {
    pieces.push(piece);
  }
}

/** Where each byte of a document is stored. */
export class PieceTable {
  /** The document offset at which each piece ends. */
  private readonly ends: number[];

  constructor(readonly pieces: readonly Piece[]) {
    let end = 0;
    this.ends = pieces.map(({ length }) => (end += length));
  }

  /** The pieces that hold a range of the document. */
  slice(start: number, length: number, into: Piece[] = []): Piece[] {
    const end = start + length;
    for (let index = this.indexAt(start), at = start; at < end; index++) {
      const piece = this.pieces[index];
      const pieceEnd = this.ends[index];
      if (piece === undefined || pieceEnd === undefined)
        throw new RangeError('The range is outside the document');
      const taken = Math.min(end, pieceEnd) - at;
      pushPiece(into, {
        pack: piece.pack,
        offset: piece.offset + piece.length - (pieceEnd - at),
        length: taken,
      });
      at += taken;
    }
    return into;
  }

  /** The table of a child document, whose pieces may point into this one. */
  resolve(child: readonly Piece[]): PieceTable {
    const resolved: Piece[] = [];
    for (const piece of child) {
      if (piece.pack === IN_PARENT) this.slice(piece.offset, piece.length, resolved);
      else pushPiece(resolved, piece);
    }
    return new PieceTable(resolved);
  }

  private indexAt(offset: number): number {
    let [low, high] = [0, this.ends.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.ends[middle] ?? Infinity) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
