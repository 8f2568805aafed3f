import type { DocumentRef } from '#core';
import { inSlices } from '../../breathing.js';
import { PACK_BYTES } from '../compression.js';
import type { Vault } from '../vault.js';
import { compact, MAX_SPARSE_PACKS, sparsePacks } from './compaction.js';
import { MAX_MANIFEST_DEPTH, type Document, type HashedBytes } from './document.js';
import { encodeManifest } from './manifest.js';
import { PieceTable, UNSTORED, type Piece } from './piece-table.js';
import { shareWithParent, type Match } from './sharing.js';

/** A piece takes at most 27 bytes of a manifest, which then fits beside a whole pack. */
const MAX_PIECES_IN_ONE_APPEND = 5000;

export interface Parent {
  readonly document: Document;
  readonly matches: readonly Match[];
}

/** Copies of a whole new file's packs would grow the allocator's heap by its size, and that seldom shrinks. */
function joined(parts: readonly Buffer[]): Buffer {
  return parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
}

/** The unstored ranges, end to end, cut into packs. */
function* fillPacks(bytes: Buffer, pieces: readonly Piece[]): Generator<Buffer> {
  let parts: Buffer[] = [];
  let room = PACK_BYTES;
  for (const { pack, offset, length } of pieces) {
    if (pack !== UNSTORED) continue;
    for (let rest = bytes.subarray(offset, offset + length); rest.length > 0;) {
      const part = rest.subarray(0, room);
      rest = rest.subarray(part.length);
      parts.push(part);
      room -= part.length;
      if (room > 0) continue;
      yield joined(parts);
      [parts, room] = [[], PACK_BYTES];
    }
  }
  if (parts.length > 0) yield joined(parts);
}

/** The pieces, once the unstored ranges are in these packs. */
function placed(pieces: readonly Piece[], packs: readonly number[]): Piece[] {
  const written = new PieceTable(packs.map((pack) => ({ pack, offset: 0, length: PACK_BYTES })));
  const stored: Piece[] = [];
  let offset = 0;
  for (const piece of pieces) {
    if (piece.pack !== UNSTORED) {
      stored.push(piece);
      continue;
    }
    written.slice(offset, piece.length, stored);
    offset += piece.length;
  }
  return stored;
}

/** The pieces of the new document, and its parent if they still point into it. */
async function layOut(
  bytes: Buffer,
  parent: Parent | undefined,
): Promise<{ pieces: Piece[]; base?: Document }> {
  if (!parent) return { pieces: [{ pack: UNSTORED, offset: 0, length: bytes.length }] };
  const base = parent.document;
  const pieces = await inSlices(shareWithParent(base.bytes, bytes, parent.matches));
  const whole = base.table.resolve(pieces).pieces;
  const cheapToRead = base.depth + 1 < MAX_MANIFEST_DEPTH && sparsePacks(whole).length <= MAX_SPARSE_PACKS;
  return cheapToRead ? { pieces, base } : { pieces: compact(whole) };
}

/** Most changes are small enough to share one durable append with their manifest. */
async function store(
  vault: Vault,
  bytes: Buffer,
  planned: readonly Piece[],
  manifestOf: (pieces: Piece[]) => Buffer,
): Promise<{ ref: DocumentRef; pieces: Piece[] }> {
  const unstored = planned.reduce((sum, { pack, length }) => sum + (pack === UNSTORED ? length : 0), 0);
  if (unstored === 0 || unstored > PACK_BYTES || planned.length > MAX_PIECES_IN_ONE_APPEND) {
    const pieces = placed(planned, await vault.writePacks(fillPacks(bytes, planned)));
    return { ref: await vault.putPacked(manifestOf(pieces)), pieces };
  }
  const content = [...fillPacks(bytes, planned)];
  const first = await vault.writePacksTogether((number) => [
    ...content,
    manifestOf(placed(planned, [number])),
  ]);
  return { ref: { key: vault.id, packs: [first + 1] }, pieces: placed(planned, [first]) };
}

/** Stores the bytes that the parent does not already hold, and a manifest of where all of them are. */
export async function writeDocument(
  vault: Vault,
  { bytes, md5 }: HashedBytes,
  parent?: Parent,
): Promise<Document> {
  const { pieces: planned, base } = await layOut(bytes, parent);
  const { ref, pieces } = await store(vault, bytes, planned, (all) =>
    encodeManifest({ parent: base?.ref.packs, md5, pieces: all }),
  );
  return base
    ? { ref, bytes, md5, table: base.table.resolve(pieces), depth: base.depth + 1 }
    : { ref, bytes, md5, table: new PieceTable(pieces), depth: 0 };
}
