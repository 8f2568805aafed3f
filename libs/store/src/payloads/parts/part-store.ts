import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { getOrAdd, KeyedMutex, type KeyId } from '#core';
import type { Part } from '#terraform';
import { breathing } from '../../breathing.js';
import { compressTightly, decompress } from '../compression.js';
import { payloadDamaged } from '../errors.js';
import { PACKS_IN_FLIGHT, type PackStore } from '../pack-store.js';
import { blocksOf, decodeBlock, encodeBlock, MAX_PART_BYTES, type Block } from './block.js';
import { MAX_SHARED_BLOCKS, nameOf, PartIndex } from './part-index.js';
import type { Recipe } from './recipe.js';

/** Follows a key's id in the name of the payload stream that holds its blocks. */
export const PARTS_SUFFIX = '-parts';

const BLOCK_CACHE_BYTES = 32 * 1024 * 1024;
/** What a part takes in memory besides its bytes, roughly. */
const PART_OVERHEAD_BYTES = 100;
const MAX_INDEXED_PARTS = 200_000;
const DIGEST_BYTES = 12;

/** A literal, or a part to share and its name. */
interface Named {
  readonly bytes: Buffer;
  readonly name?: string;
}

interface StoredBlock {
  readonly recordId: string;
  readonly block: Block;
}

function* encoded(blocks: readonly Block[]): Generator<Buffer> {
  for (const block of blocks) yield encodeBlock(block);
}

/** Maps with a few reads under way at a time, and lets other work run in between. */
async function inGroups<Item, Result>(
  items: readonly Item[],
  read: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const breathe = breathing();
  for (let start = 0; start < items.length; start += PACKS_IN_FLIGHT) {
    results.push(...(await Promise.all(items.slice(start, start + PACKS_IN_FLIGHT).map(read))));
    await breathe();
  }
  return results;
}

async function named(parts: readonly Part[]): Promise<Named[]> {
  const all: Named[] = [];
  const breathe = breathing();
  for (const { bytes: whole, literal } of parts) {
    for (let start = 0; start < whole.length; start += MAX_PART_BYTES) {
      const bytes = whole.subarray(start, start + MAX_PART_BYTES);
      all.push({ bytes, name: literal ? undefined : nameOf(bytes) });
      const pause = breathe();
      if (pause) await pause;
    }
  }
  return all;
}

async function digestOf(chunks: readonly Uint8Array[]): Promise<Buffer> {
  const digest = createHash('sha256');
  const breathe = breathing();
  for (const chunk of chunks) {
    digest.update(chunk);
    const pause = breathe();
    if (pause) await pause;
  }
  return digest.digest().subarray(0, DIGEST_BYTES);
}

function blocksUsed(index: PartIndex, parts: readonly Named[]): number[] {
  const used = parts.flatMap(({ name }) => (name === undefined ? [] : (index.find(name)?.block ?? [])));
  return [...new Set(used)].sort((a, b) => a - b);
}

/** Numbers the parts through the blocks that have them, and on through `fresh`, those that none has. */
function layOut(
  index: PartIndex,
  parts: readonly Named[],
): Pick<Recipe, 'blocks' | 'steps'> & { fresh: Buffer[] } {
  const blocks = blocksUsed(index, parts);
  const firsts = new Map<number, number>();
  let stored = 0;
  for (const block of blocks) {
    firsts.set(block, stored);
    stored += index.countOf(block);
  }
  const fresh: Buffer[] = [];
  const freshNumbers = new Map<string, number>();
  const steps = parts.map(({ bytes, name }) => {
    if (name === undefined) return bytes;
    const place = index.find(name);
    if (place) return (firsts.get(place.block) ?? 0) + place.index;
    return getOrAdd(freshNumbers, name, () => stored + fresh.push(bytes) - 1);
  });
  return { blocks, steps, fresh };
}

/**
 * The parts that a state's payloads share, in blocks that are only ever appended. Servers need not agree on
 * anything: at worst two of them store the same part.
 */
export class PartStore {
  private readonly writing = new KeyedMutex();
  private readonly indexes = new LRUCache<KeyId, PartIndex>({
    maxSize: MAX_INDEXED_PARTS,
    sizeCalculation: ({ size }) => Math.min(size + 1, MAX_INDEXED_PARTS),
  });
  private readonly blocks = new LRUCache<string, Block>({
    maxSize: BLOCK_CACHE_BYTES,
    sizeCalculation: (block) => block.reduce((sum, { length }) => sum + length + PART_OVERHEAD_BYTES, 1),
  });

  constructor(private readonly packs: PackStore) {}

  /** Stores the parts that are new. */
  async write(id: KeyId, key: Buffer, parts: readonly Part[]): Promise<Recipe> {
    const all = await named(parts);
    const digest = await digestOf(all.map(({ bytes }) => bytes));
    return this.writing.run(id, async () => {
      const { blocks, steps, fresh } = layOut(await this.soundIndex(id, key, all), all);
      const added = await this.packs.write(id + PARTS_SUFFIX, key, encoded(blocksOf(fresh)), compressTightly);
      return { digest, blocks: [...blocks, ...added], steps };
    });
  }

  async read(id: KeyId, key: Buffer, { digest, blocks, steps }: Recipe): Promise<Buffer> {
    const parts = (await inGroups(blocks, (block) => this.block(id, key, block))).flat();
    const chunks = steps.flatMap((step) => (typeof step === 'number' ? (parts[step] ?? []) : step));
    if ((await digestOf(chunks)).equals(digest)) return Buffer.concat(chunks);
    throw payloadDamaged(id, 'A shared part');
  }

  private async block(id: KeyId, key: Buffer, number: number): Promise<Block> {
    const block = this.blocks.get(`${id}/${number}`) ?? (await this.fetch(id, key, number))?.block;
    if (block) return block;
    throw payloadDamaged(id, `Block ${number} of the shared parts`);
  }

  /** Always from the store. Undefined if the block is missing or damaged. */
  private async fetch(id: KeyId, key: Buffer, number: number): Promise<StoredBlock | undefined> {
    const pack = await this.packs.fetch(id + PARTS_SUFFIX, key, number);
    const block = pack && decodeBlock(await decompress(pack.compressed));
    this.blocks.set(`${id}/${number}`, block);
    return block && { recordId: pack.recordId, block };
  }

  /** A new payload must not rest on a block that was damaged after it was indexed, so those it needs are read again. */
  private async soundIndex(id: KeyId, key: Buffer, parts: readonly Named[]): Promise<PartIndex> {
    const end = await this.packs.count(id + PARTS_SUFFIX);
    const known = this.indexes.get(id);
    // A database that failed over may have lost its newest blocks.
    if (known && known.next <= end) {
      await this.catchUp(id, key, known, end);
      const isSound = async (block: number): Promise<boolean> =>
        (await this.packs.fetch(id + PARTS_SUFFIX, key, block))?.recordId === known.recordIdOf(block);
      if ((await inGroups(blocksUsed(known, parts), isSound)).every(Boolean)) return known;
    }
    return this.catchUp(id, key, new PartIndex(), end);
  }

  /** A damaged block is passed over, so its parts are stored again when they are next needed. */
  private async catchUp(id: KeyId, key: Buffer, index: PartIndex, end: number): Promise<PartIndex> {
    index.forgetBefore(end - MAX_SHARED_BLOCKS);
    const first = Math.max(index.next, end - MAX_SHARED_BLOCKS);
    const numbers = Array.from({ length: end - first }, (_, offset) => first + offset);
    await inGroups(numbers, async (number) => {
      const stored = await this.fetch(id, key, number);
      if (stored) index.add(number, stored.recordId, stored.block);
    });
    index.next = end;
    // The cache weighs only what is new to it.
    this.indexes.delete(id);
    this.indexes.set(id, index);
    return index;
  }
}
