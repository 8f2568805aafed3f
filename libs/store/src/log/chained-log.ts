import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, KeyedMutex } from '#core';
import { chainHash, EMPTY_TIP, type StreamTip, type UnchainedRecord } from './chain.js';
import { retryingConflicts } from './conflicts.js';
import type { EventStore, NewRecord, StoredRecord } from './port.js';

const RETRY_DELAYS_MS = [50, 250];
export const MAX_APPEND_ATTEMPTS = 100;

/** Appends to a store with each record chained to its predecessor. */
export class ChainedLog {
  /** Only spares this process needless conflicts; the expected revision is what makes appends safe. */
  private readonly turns = new KeyedMutex();
  /** The largest append that the store has failed since it last took one of that size. */
  refused: { readonly bytes: number; readonly error: unknown } | undefined;

  constructor(
    readonly store: EventStore,
    private readonly chainKey: Buffer,
  ) {}

  async last(stream: string): Promise<StoredRecord | undefined> {
    const [record] = await this.store.readStream(stream, { direction: 'backwards', limit: 1 });
    return record;
  }

  async tip(stream: string): Promise<StreamTip> {
    return (await this.last(stream)) ?? EMPTY_TIP;
  }

  /** Runs an attempt to append when no other of this process is at the stream, and again after a conflict. */
  inTurn<Result>(stream: string, maxAttempts: number, attempt: () => Promise<Result>): Promise<Result> {
    return this.turns.run(stream, () => retryingConflicts(stream, maxAttempts, attempt));
  }

  /** For records that do not depend on what the stream holds. Returns the new tip. */
  appendAtEnd(stream: string, records: readonly UnchainedRecord[]): Promise<StreamTip> {
    return this.inTurn(stream, MAX_APPEND_ATTEMPTS, async () =>
      this.append(stream, await this.tip(stream), records),
    );
  }

  /** Returns the new tip. Fails with `wrong_revision` if the stream has moved on from `tip`. */
  async append(stream: string, tip: StreamTip, records: readonly UnchainedRecord[]): Promise<StreamTip> {
    let next = tip;
    const chained = records.map((record): NewRecord => {
      next = { revision: next.revision + 1, hash: chainHash(this.chainKey, stream, next, record) };
      return { ...record, hash: next.hash };
    });
    const bytes = records.reduce((sum, { data }) => sum + data.length, 0);
    const isLargest = (): boolean => bytes >= (this.refused?.bytes ?? 0);
    // The same ids make a repeat harmless, so this also settles an append whose reply was lost.
    for (let attempt = 0; ; attempt++) {
      try {
        await this.store.append(stream, tip.revision, chained);
        if (isLargest()) this.refused = undefined;
        return next;
      } catch (error) {
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (!hasCode(error, 'store_unavailable')) throw error;
        if (isLargest()) this.refused = { bytes, error };
        if (delayMs === undefined) throw error;
        await sleep(delayMs);
      }
    }
  }
}
