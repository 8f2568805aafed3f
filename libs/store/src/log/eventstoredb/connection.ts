import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  BACKWARDS,
  END,
  EventStoreDBClient,
  NotLeaderError,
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

/** A follower names the leader, to which the client then turns. An election may move it again. */
const MAX_REDIRECTS = 4;

/** In turning, the client closes the channel under the calls that were not yet sent. gRPC has no code for that. */
const NEVER_SENT = /Channel closed before call started|Channel has been shut down/;

function isRedirect(error: unknown, redirects: number): boolean {
  const hasTurned = error instanceof NotLeaderError || NEVER_SENT.test(String(error));
  return hasTurned && redirects < MAX_REDIRECTS;
}

/** Works round the faults of client 6.2.1. */
function mend(client: EventStoreDBClient): void {
  const { handleError } = client as unknown as { handleError: (...args: unknown[]) => Promise<void> };
  Object.assign(client, {
    // Keeps appends on the plain Append call. BatchAppend has no deadline, one failure rejects every
    // client's pending appends, and a failure to ask whether it is supported is cached for good.
    supports: () => Promise.resolve(false),
    // Nothing awaits it, and it fails with a discovery that is under way, which would end the process.
    handleError: (...args: unknown[]) => handleError(...args).catch(noop),
  });
}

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
    mend(this.client);
  }

  /** Returns false if the stream is at another revision. */
  async append(
    stream: string,
    expectedRevision: AppendExpectedRevision,
    events: EventData[],
    redirects = 0,
  ): Promise<boolean> {
    try {
      await this.ready();
      await this.client.appendToStream(stream, events, { ...ON_LEADER, expectedRevision });
      return true;
    } catch (error) {
      if (error instanceof WrongExpectedVersionError) return false;
      if (isRedirect(error, redirects)) return this.append(stream, expectedRevision, events, redirects + 1);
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

  private async *read(
    start: () => StreamingRead<ResolvedEvent>,
    redirects = 0,
  ): AsyncGenerator<RecordedEvent> {
    let hasBegun = false;
    let silence: NodeJS.Timeout | undefined;
    let events: StreamingRead<ResolvedEvent> | undefined;
    try {
      await this.ready();
      events = start().on('error', noop);
      // The client gives reads no deadline, whatever it is told.
      silence = setTimeout(() => events?.destroy(new Error('it does not answer')), this.url.deadlineMs);
      for await (const { event } of events) {
        silence.refresh();
        hasBegun = true;
        if (event) yield event;
      }
    } catch (error) {
      if (!hasBegun && isRedirect(error, redirects)) yield* this.read(start, redirects + 1);
      else if (!(error instanceof StreamNotFoundError)) throw storeUnavailable(this.url.name, error);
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
