import { inSlices } from '../../breathing.js';
import { PACK_BYTES } from '../compression.js';
import type { Vault } from '../vault.js';
import { compact, MAX_SPARSE_PACKS, sparsePacks } from './compaction.js';
import { MAX_MANIFEST_DEPTH, type Document, type HashedBytes } from './document.js';
import { encodeManifest } from './manifest.js';
import { PieceTable, UNSTORED, type Piece } from './piece-table.js';
import { shareWithParent, type Match } from './sharing.js';

export interface Parent {
  readonly document: Document;
  readonly matches: readonly Match[];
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
      yield Buffer.concat(parts);
      [parts, room] = [[], PACK_BYTES];
    }
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}

async function storeUnstored(vault: Vault, bytes: Buffer, pieces: readonly Piece[]): Promise<Piece[]> {
  const packs = await vault.writePacks(fillPacks(bytes, pieces));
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

/** Stores the bytes that the parent does not already hold, and a manifest of where all of them are. */
export async function writeDocument(
  vault: Vault,
  { bytes, md5 }: HashedBytes,
  parent?: Parent,
): Promise<Document> {
  const { pieces: planned, base } = await layOut(bytes, parent);
  const pieces = await storeUnstored(vault, bytes, planned);
  const ref = await vault.putPacked(encodeManifest({ parent: base?.ref.packs, md5, pieces }));
  return base
    ? { ref, bytes, md5, table: base.table.resolve(pieces), depth: base.depth + 1 }
    : { ref, bytes, md5, table: new PieceTable(pieces), depth: 0 };
}
