import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { NEVER, Observable, repeat, retry, share, tap, type Subscriber } from 'rxjs';
import { hasCode, pause } from '#core';
import type { EventStore, StoredRecord, SubscribeOptions } from './port.js';

const PAGE_RECORDS = 500;
const RECONNECT_MS = 1000;

/**
 * Catch-up subscriptions for any store. Records only ever come from reading the log after a position, so
 * a lost or doubled wake-up can delay a record until the next poll but never skip or repeat one.
 */
export class Subscriptions {
  /** Each with what cuts its next pause short. */
  private readonly subscribers = new Map<Subscriber<StoredRecord>, AbortController | undefined>();
  private readonly notices: Observable<unknown>;

  /** `notices` tells of other processes' appends. It is kept open while anyone subscribes, and reopened if it ends. */
  constructor(
    private readonly log: Pick<EventStore, 'readAll'>,
    private readonly pollMs: number,
    notices: Observable<unknown> = NEVER,
  ) {
    this.notices = notices.pipe(
      tap(() => this.wake()),
      retry({ delay: RECONNECT_MS }),
      repeat({ delay: RECONNECT_MS }),
      share(),
    );
  }

  subscribe(options: SubscribeOptions): Observable<StoredRecord> {
    return new Observable((subscriber) => {
      this.subscribers.set(subscriber, undefined);
      subscriber.add(this.notices.subscribe());
      this.follow(subscriber, options).catch((error: unknown) => subscriber.error(error));
      return () => {
        this.subscribers.get(subscriber)?.abort();
        this.subscribers.delete(subscriber);
      };
    });
  }

  /** Says that the log may have grown. */
  wake(): void {
    for (const woken of this.subscribers.values()) woken?.abort();
  }

  close(): void {
    for (const subscriber of this.subscribers.keys()) subscriber.complete();
  }

  private async follow(subscriber: Subscriber<StoredRecord>, options: SubscribeOptions): Promise<void> {
    const { skipPayloads, skipTypes } = options;
    let { after } = options;
    for (;;) {
      await yieldToEventLoop();
      if (subscriber.closed) return;
      const woken = new AbortController();
      this.subscribers.set(subscriber, woken);
      try {
        const page = await this.log.readAll({ after, limit: PAGE_RECORDS, skipPayloads, skipTypes });
        for (const record of page.records) subscriber.next(record);
        if (page.atEnd && page.next !== after) await options.rest?.();
        after = page.next;
        if (!page.atEnd || woken.signal.aborted) continue;
      } catch (error) {
        if (!hasCode(error, 'store_unavailable')) throw error;
      }
      await pause(this.pollMs, woken.signal);
    }
  }
}
