import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  BACKWARDS,
  END,
  EventStoreDBClient,
  StreamNotFoundError,
  streamNameFilter,
  WrongExpectedVersionError,
  type AppendExpectedRevision,
  type EventData,
  type ReadAllOptions,
  type ReadStreamOptions,
  type RecordedEvent,
  type ResolvedEvent,
  type StreamingRead,
} from '@eventstore/db-client';
import { noop, Observable } from 'rxjs';
import { invalidStoreUrl, storeUnavailable } from '../errors.js';
import type { EventStoreDbUrl } from './url.js';

// A follower may lag, and locks are decided from what is read.
const ON_LEADER = { requiresLeader: true };

/** The official client, with a deadline on every call and with failures as LedgerErrors. */
export class EventStoreDbConnection {
  private readonly client: EventStoreDBClient;
  private closed = false;

  constructor(private readonly url: EventStoreDbUrl) {
    try {
      this.client = EventStoreDBClient.connectionString(url.connectionString);
    } catch {
      throw invalidStoreUrl(
        'has a bad port or option value, or names a certificate file that cannot be read',
      );
    }
    // Keeps appends on the plain Append call. In client 6.2.1, BatchAppend has no deadline, one failure
    // rejects every client's pending appends, and a failure to ask whether it is supported is cached for good.
    Object.assign(this.client, { supports: () => Promise.resolve(false) });
  }

  /** Returns false if the stream is at another revision. */
  async append(
    stream: string,
    expectedRevision: AppendExpectedRevision,
    events: EventData[],
  ): Promise<boolean> {
    try {
      await this.ready();
      await this.client.appendToStream(stream, events, { ...ON_LEADER, expectedRevision });
      return true;
    } catch (error) {
      if (error instanceof WrongExpectedVersionError) return false;
      throw storeUnavailable(this.url.name, error);
    }
  }

  readStream(stream: string, options: ReadStreamOptions): AsyncGenerator<RecordedEvent> {
    return this.read(() => this.client.readStream(stream, { ...ON_LEADER, ...options }));
  }

  async last(stream: string): Promise<RecordedEvent | undefined> {
    let last: RecordedEvent | undefined;
    for await (last of this.readStream(stream, { direction: BACKWARDS, fromRevision: END, maxCount: 1 }));
    return last;
  }

  readAll(options: ReadAllOptions): AsyncGenerator<RecordedEvent> {
    return this.read(() => this.client.readAll({ ...ON_LEADER, ...options }));
  }

  /** Emits once watching has begun, for whatever was missed before, and then at each event of a matching stream. */
  watch(regex: string): Observable<void> {
    return new Observable((subscriber) => {
      const subscription = this.client
        .subscribeToAll({ fromPosition: END, filter: streamNameFilter({ regex }) })
        .on('confirmation', () => subscriber.next())
        .on('data', () => subscriber.next())
        .on('end', () => subscriber.complete())
        .on('error', (error) => subscriber.error(error));
      return () => void subscription.unsubscribe().catch(noop);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.client.dispose();
  }

  private async *read(start: () => StreamingRead<ResolvedEvent>): AsyncGenerator<RecordedEvent> {
    let silence: NodeJS.Timeout | undefined;
    let events: StreamingRead<ResolvedEvent> | undefined;
    try {
      await this.ready();
      events = start().on('error', noop);
      // The client gives reads no deadline, whatever it is told.
      silence = setTimeout(() => events?.destroy(new Error('it does not answer')), this.url.deadlineMs);
      for await (const { event } of events) {
        silence.refresh();
        if (event) yield event;
      }
    } catch (error) {
      if (!(error instanceof StreamNotFoundError)) throw storeUnavailable(this.url.name, error);
    } finally {
      clearTimeout(silence);
      events?.cancel().catch(noop);
    }
  }

  /** After a failure the client swaps channels over several microtasks; a call made among them rejects unhandled. */
  private async ready(): Promise<void> {
    await nextTurn();
    if (this.closed) throw new Error('the connection is closed');
  }
}
