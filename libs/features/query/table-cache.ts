import { promisify } from 'node:util';
import { constants, deflateRaw, deflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { Part } from '#sql';

const CACHE_BYTES = 96 * 1024 * 1024;
const ENTRY_BYTES = 300;

/** Less work than handing it to another thread. */
const MAX_AT_ONCE_LENGTH = 64 * 1024;
const QUICKLY = { level: constants.Z_BEST_SPEED, memLevel: 6, chunkSize: 8192 };
const deflateElsewhere = promisify(deflateRaw);

/** Redacted rows and values, deflated. They are kept in memory alone, and outlast the processes that load them. */
export class TableCache {
  /** How often a state was read for a table. */
  reads = 0;
  private readonly lists = new LRUCache<string, Buffer>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ length }, key) => length + key.length + ENTRY_BYTES,
  });

  get(part: Part, piece: string): Buffer | undefined {
    return this.lists.get(keyOf(part, piece));
  }

  async add(part: Part, piece: string, list: readonly unknown[]): Promise<Buffer> {
    const json = JSON.stringify(list);
    const deflated =
      json.length <= MAX_AT_ONCE_LENGTH
        ? deflateRawSync(json, QUICKLY)
        : await deflateElsewhere(json, QUICKLY);
    // What zlib returns is a slice of a larger buffer, all of which would be kept.
    const exact = Buffer.alloc(deflated.length, deflated);
    this.lists.set(keyOf(part, piece), exact);
    return exact;
  }

  clear(): void {
    this.lists.clear();
  }
}

function keyOf({ table, state, stamp }: Part, piece: string): string {
  return [table, state, stamp, piece].join('\n');
}
