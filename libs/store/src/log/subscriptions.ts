import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { NEVER, Observable, repeat, retry, share, tap, type Subscriber } from 'rxjs';
import { hasCode } from '#core';
import type { EventStore, StoredRecord, SubscribeOptions } from './port.js';

const PAGE_RECORDS = 500;
const RECONNECT_MS = 1000;

/**
 * Catch-up subscriptions for any store. Records only ever come from reading the log after a position, so
 * a lost or doubled wake-up can delay a record until the next poll but never skip or repeat one.
 */
export class Subscriptions {
  private readonly subscribers = new Set<Subscriber<StoredRecord>>();
  private readonly sleepers = new Set<() => void>();
  private readonly notices: Observable<unknown>;
  private wakeUps = 0;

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
      this.subscribers.add(subscriber);
      subscriber.add(this.notices.subscribe());
      this.follow(subscriber, options).catch((error: unknown) => subscriber.error(error));
      return () => this.subscribers.delete(subscriber);
    });
  }

  /** Says that the log may have grown. */
  wake(): void {
    this.wakeUps++;
    for (const wakeUp of this.sleepers) wakeUp();
  }

  close(): void {
    for (const subscriber of this.subscribers) subscriber.complete();
  }

  private async follow(subscriber: Subscriber<StoredRecord>, options: SubscribeOptions): Promise<void> {
    const { skipPayloads, skipTypes } = options;
    let { after } = options;
    for (;;) {
      await yieldToEventLoop();
      await options.ready?.();
      if (subscriber.closed) return;
      const wakeUpsBefore = this.wakeUps;
      try {
        const page = await this.log.readAll({ after, limit: PAGE_RECORDS, skipPayloads, skipTypes });
        for (const record of page.records) subscriber.next(record);
        if (page.atEnd && page.next !== after) await options.rest?.();
        after = page.next;
        if (!page.atEnd || this.wakeUps !== wakeUpsBefore) continue;
      } catch (error) {
        if (!hasCode(error, 'store_unavailable')) throw error;
      }
      await this.sleep(subscriber);
    }
  }

  private sleep(subscriber: Subscriber<StoredRecord>): Promise<void> {
    return new Promise((resolve) => {
      const wakeUp = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wakeUp);
        subscriber.remove(wakeUp);
        resolve();
      };
      const timer = setTimeout(wakeUp, this.pollMs);
      this.sleepers.add(wakeUp);
      subscriber.add(wakeUp);
    });
  }
}
