import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { hasCode, LedgerError } from '#core';
import type { Tables } from './tables.js';

const BUSY_CODES = ['SQLITE_BUSY', 'SQLITE_BUSY_RECOVERY', 'SQLITE_BUSY_SNAPSHOT'];
const BUSY_POLL_MS = 1;
const MAX_BUSY_POLLS = 60_000;

/** Long enough for another thread's next poll. */
export const HAND_OVER_MS = 3;

/** How many tasks of each thread wait to write, in memory that the threads share. */
export interface WaitingWriters {
  readonly counts: Int32Array;
  readonly thread: number;
}

/** SQLite's own waiting would block the event loop while another thread or process holds the lock. */
export async function whenNotBusy(action: () => void): Promise<void> {
  for (let polls = 0; polls < MAX_BUSY_POLLS; polls++) {
    try {
      return action();
    } catch (error) {
      if (!hasCode(error, ...BUSY_CODES)) throw error;
      await sleep(BUSY_POLL_MS);
    }
  }
  throw new LedgerError('unavailable', 'read_models_busy', 'Another process is updating the read models.', {
    remedy: 'Try again when it has finished.',
  });
}

/** The file's one writing connection. A transaction may span awaits, so tasks take turns. */
export class Writer {
  private readonly mutex = new Mutex();

  constructor(
    readonly tables: Tables,
    private readonly waiting: WaitingWriters = { counts: new Int32Array(1), thread: 0 },
  ) {}

  get isWanted(): boolean {
    const { counts } = this.waiting;
    return counts.some((_, thread) => Atomics.load(counts, thread) > 0);
  }

  /** Follow it with `end`. */
  async begin(): Promise<void> {
    const { counts, thread } = this.waiting;
    Atomics.add(counts, thread, 1);
    await this.mutex.acquire();
    try {
      await whenNotBusy(() => this.tables.control('BEGIN IMMEDIATE'));
    } catch (error) {
      this.mutex.release();
      throw error;
    } finally {
      Atomics.sub(counts, thread, 1);
    }
  }

  /** Drops what was not committed. */
  end(): void {
    try {
      if (this.tables.database.inTransaction) this.tables.control('ROLLBACK');
    } finally {
      this.mutex.release();
    }
  }

  async transaction<Result>(work: (tables: Tables) => Result): Promise<Result> {
    await this.begin();
    try {
      const result = work(this.tables);
      this.tables.control('COMMIT');
      return result;
    } finally {
      this.end();
    }
  }
}
