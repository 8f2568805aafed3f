import { LRUCache } from 'lru-cache';
import type { IdSource, KeyId } from '#core';
import type { UnchainedRecord } from '../log/chain.js';
import { MAX_APPEND_ATTEMPTS, type ChainedLog } from '../log/chained-log.js';
import { MAX_APPEND_BYTES, PAYLOAD_STREAM_PREFIX } from '../log/port.js';
import { recordAt } from '../log/scan.js';
import { decrypt, encrypt } from './cipher.js';
import { compress, decompress, type Compress } from './compression.js';
import { payloadDamaged } from './errors.js';

const CACHE_BYTES = 4 * 1024 * 1024;

/** How many packs are compressed or fetched at once. */
export const PACKS_IN_FLIGHT = 8;

interface StoredPack {
  readonly recordId: string;
  readonly compressed: Buffer;
}

/** Compressed, encrypted packs, in one stream for each key. A pack's number is its revision there. */
export class PackStore {
  private readonly cache = new LRUCache<string, Buffer>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (pack) => pack.buffer.byteLength + 1,
  });

  constructor(
    private readonly log: ChainedLog,
    private readonly newId: IdSource,
  ) {}

  /** Returns the packs' numbers. They mean nothing until an event refers to them. */
  async write(id: KeyId, key: Buffer, packs: Iterable<Buffer>, how = compress): Promise<number[]> {
    const numbers: number[] = [];
    let group: Buffer[] = [];
    let groupBytes = 0;
    for await (const compressed of compressAhead(packs, how)) {
      const sealed = encrypt(key, id, compressed);
      if (groupBytes + sealed.length > MAX_APPEND_BYTES) {
        numbers.push(...(await this.append(id, group)));
        [group, groupBytes] = [[], 0];
      }
      group.push(sealed);
      groupBytes += sealed.length;
    }
    return group.length === 0 ? numbers : numbers.concat(await this.append(id, group));
  }

  /** For packs that fit one append, and that `make` needs the first one's number for. Returns that number. */
  writeTogether(id: KeyId, key: Buffer, make: (first: number) => Buffer[]): Promise<number> {
    const stream = PAYLOAD_STREAM_PREFIX + id;
    return this.log.inTurn(stream, MAX_APPEND_ATTEMPTS, async () => {
      const tip = await this.log.tip(stream);
      const packs = await Promise.all(make(tip.revision + 1).map((pack) => compress(pack)));
      await this.log.append(stream, tip, this.recordsOf(packs.map((pack) => encrypt(key, id, pack))));
      return tip.revision + 1;
    });
  }

  async read(id: KeyId, key: Buffer, number: number): Promise<Buffer> {
    const cacheKey = `${id}/${number}`;
    const cached = this.cache.get(cacheKey);
    if (cached) return cached;
    const stored = await this.fetch(id, key, number);
    if (!stored) throw payloadDamaged(id, `Pack ${number}`);
    const pack = await decompress(stored.compressed);
    this.cache.set(cacheKey, pack);
    return pack;
  }

  /** Always from the store. Undefined if the pack is missing or damaged. */
  async fetch(id: KeyId, key: Buffer, number: number): Promise<StoredPack | undefined> {
    const record = await recordAt(this.log.store, PAYLOAD_STREAM_PREFIX + id, number);
    const compressed = record && decrypt(key, id, record.data);
    return compressed && { recordId: record.id, compressed };
  }

  async count(id: KeyId): Promise<number> {
    return (await this.log.tip(PAYLOAD_STREAM_PREFIX + id)).revision + 1;
  }

  private recordsOf(packs: readonly Buffer[]): UnchainedRecord[] {
    return packs.map((data) => ({ id: this.newId(), type: 'Pack', data }));
  }

  private async append(id: KeyId, packs: readonly Buffer[]): Promise<number[]> {
    const records = this.recordsOf(packs);
    const { revision } = await this.log.appendAtEnd(PAYLOAD_STREAM_PREFIX + id, records);
    return records.map((_record, index) => revision - records.length + 1 + index);
  }
}

async function* compressAhead(packs: Iterable<Buffer>, how: Compress): AsyncGenerator<Buffer> {
  let pending: Promise<Buffer>[] = [];
  for (const pack of packs) {
    if (pending.push(how(pack)) < PACKS_IN_FLIGHT) continue;
    yield* await Promise.all(pending);
    pending = [];
  }
  yield* await Promise.all(pending);
}
