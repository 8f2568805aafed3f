import { getOrAdd, type DocumentRef } from '#core';
import { breathing } from '../../breathing.js';
import { payloadDamaged } from '../errors.js';
import { PACKS_IN_FLIGHT } from '../pack-store.js';
import type { Vault } from '../vault.js';
import { documentKey, hashed, MAX_MANIFEST_DEPTH, SLICE_BYTES, type Document } from './document.js';
import { fileBuffer } from './file-buffer.js';
import { decodeManifest, type Manifest } from './manifest.js';
import { IN_PARENT, PieceTable, type Piece } from './piece-table.js';

/** The bytes of the pieces, in order. Each pack is fetched once. */
export async function readPieces(vault: Vault, pieces: readonly Piece[], parent?: Buffer): Promise<Buffer> {
  const placesByPack = new Map<number, { piece: Piece; at: number }[]>();
  let size = 0;
  for (const piece of pieces) {
    getOrAdd(placesByPack, piece.pack, () => []).push({ piece, at: size });
    size += piece.length;
  }

  const bytes = fileBuffer(size);
  const breathe = breathing();
  const remaining = placesByPack.entries();
  const copyRemaining = async (): Promise<void> => {
    for (const [pack, places] of remaining) {
      const source = pack === IN_PARENT && parent ? parent : await vault.readPack(pack);
      for (const { piece, at } of places) {
        const part = source.subarray(piece.offset, piece.offset + piece.length);
        if (part.length !== piece.length) throw payloadDamaged(vault.id, `Pack ${pack}`);
        for (let start = 0; start < part.length; start += SLICE_BYTES) {
          part.copy(bytes, at + start, start, start + SLICE_BYTES);
          await breathe();
        }
      }
    }
  };
  await Promise.all(Array.from({ length: PACKS_IN_FLIGHT }, copyRemaining));
  return bytes;
}

async function resolveTable(vault: Vault, newest: Manifest): Promise<{ table: PieceTable; depth: number }> {
  const deltas: Manifest[] = [];
  let manifest = newest;
  while (manifest.parent) {
    if (deltas.unshift(manifest) >= MAX_MANIFEST_DEPTH)
      throw payloadDamaged(vault.id, 'A chain of manifests');
    manifest = decodeManifest(await vault.get({ key: vault.id, packs: manifest.parent }));
  }
  const table = deltas.reduce(
    (parent, { pieces }) => parent.resolve(pieces),
    new PieceTable(manifest.pieces),
  );
  return { table, depth: deltas.length };
}

/** Reads a document. When `neighbour` is its parent, only what changed is fetched. */
export async function readDocument(vault: Vault, ref: DocumentRef, neighbour?: Document): Promise<Document> {
  const manifest = decodeManifest(await vault.get(ref));
  const parentKey = manifest.parent && documentKey({ key: ref.key, packs: manifest.parent });
  const parent = neighbour && parentKey === documentKey(neighbour.ref) ? neighbour : undefined;

  const { table, depth } = parent
    ? { table: parent.table.resolve(manifest.pieces), depth: parent.depth + 1 }
    : await resolveTable(vault, manifest);
  const content = await hashed(
    await readPieces(vault, parent ? manifest.pieces : table.pieces, parent?.bytes),
  );
  if (!content.md5.equals(manifest.md5))
    throw payloadDamaged(vault.id, `The document at pack ${ref.packs.join()}`);
  return { ...content, ref, table, depth };
}
