import { LRUCache } from 'lru-cache';
import { getOrAdd } from '#core';
import { lockSpans, readLockInfo, spansAt, writerAmong, type LockInfo, type LockSpan } from './lock-spans.js';
import { isLasting, type History, type Source, type StoredVersion } from './source.js';

export const LOCK_SUFFIX = '.tflock';

const MAX_LOCK_BYTES = 64 * 1024;
const MAX_LOCKS_IN_A_SECOND = 8;
const MAX_CACHED_LOCKS = 64;

/** Tells who wrote an object's versions, from the history of its lock file. */
export class Writers {
  private readonly spans: readonly LockSpan[];
  /** One apply writes many versions. */
  private readonly cache = new LRUCache<string, Promise<LockInfo>>({ max: MAX_CACHED_LOCKS });

  constructor(
    private readonly source: Source,
    private readonly history: History,
    private readonly warn: (warning: string) => void,
  ) {
    this.spans = lockSpans(history.locks);
  }

  async of({ time }: StoredVersion): Promise<LockInfo | undefined> {
    const spans = spansAt(this.spans, time);
    const locks = spans.flatMap(({ lock }) => (lock && lock.size <= MAX_LOCK_BYTES ? lock : []));
    if (locks.length < spans.length || locks.length > MAX_LOCKS_IN_A_SECOND) return undefined;
    return writerAmong(
      await Promise.all(locks.map((lock) => getOrAdd(this.cache, lock.id, () => this.read(lock)))),
    );
  }

  private async read(lock: StoredVersion): Promise<LockInfo> {
    try {
      return readLockInfo((await this.source.read(this.history.key + LOCK_SUFFIX, lock)).toString());
    } catch (error) {
      if (!isLasting(error)) throw error;
      this.warn(`Some versions lack their writer, as their lock file cannot be read. ${error.message}`);
      return {};
    }
  }
}
