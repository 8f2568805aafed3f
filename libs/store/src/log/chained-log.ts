import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '#core';
import { chainHash, EMPTY_TIP, type StreamTip, type UnchainedRecord } from './chain.js';
import type { EventStore, NewRecord, StoredRecord } from './port.js';

const RETRY_DELAYS_MS = [50, 250];

/** Appends to a store with each record chained to its predecessor. */
export class ChainedLog {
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

  /** Returns the new tip. Fails with `wrong_revision` if the stream has moved on from `tip`. */
  async append(stream: string, tip: StreamTip, records: readonly UnchainedRecord[]): Promise<StreamTip> {
    let next = tip;
    const chained = records.map((record): NewRecord => {
      next = { revision: next.revision + 1, hash: chainHash(this.chainKey, stream, next, record) };
      return { ...record, hash: next.hash };
    });
    // The same ids make a repeat harmless, so this also settles an append whose reply was lost.
    for (let attempt = 0; ; attempt++) {
      try {
        await this.store.append(stream, tip.revision, chained);
        return next;
      } catch (error) {
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (delayMs === undefined || !hasCode(error, 'store_unavailable')) throw error;
        await sleep(delayMs);
      }
    }
  }
}
