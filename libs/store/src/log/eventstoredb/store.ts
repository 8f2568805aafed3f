import * as esdb from '@eventstore/db-client';
import type { Observable } from 'rxjs';
import { hasCode, LedgerError } from '#core';
import { retryingConflicts } from '../conflicts.js';
import { checkFormat, STORE_FORMAT, wrongRevision } from '../errors.js';
import {
  LOG_START,
  NO_STREAM,
  PAYLOAD_STREAM_PREFIX,
  type EventStore,
  type KeyringStore,
  type LogPage,
  type LogRange,
  type NewRecord,
  type Position,
  type StoredRecord,
  type StreamRange,
  type SubscribeOptions,
} from '../port.js';
import { checkAppend, MAX_PAGE_BYTES } from '../rules.js';
import { Subscriptions } from '../subscriptions.js';
import { EventStoreDbConnection } from './connection.js';
import { EventStoreDbKeyring } from './keyring.js';
import { parseEventStoreDbUrl } from './url.js';

/** How soon a subscriber sees an append while the server's own subscription is down. */
const POLL_MS = 1000;

/** The most events of `$all`, ours or not, that one page looks at. */
const SCAN_WINDOW = 500;

const MAX_FORMAT_ATTEMPTS = 20;

export class EventStoreDbStore implements EventStore {
  readonly keyring: KeyringStore;
  private readonly subscriptions: Subscriptions;
  private readonly prefix: string;

  private constructor(
    private readonly connection: EventStoreDbConnection,
    namespace: string,
  ) {
    this.prefix = `${namespace}-log-`;
    this.keyring = new EventStoreDbKeyring(connection, namespace);
    const notices = connection.watch(`^${this.prefix}(?!${PAYLOAD_STREAM_PREFIX})`);
    this.subscriptions = new Subscriptions(this, POLL_MS, notices);
  }

  static async open(text: string): Promise<EventStoreDbStore> {
    const url = parseEventStoreDbUrl(text);
    const connection = new EventStoreDbConnection(url);
    checkFormat(url.name, await ensureFormat(connection, `${url.namespace}-format`));
    return new EventStoreDbStore(connection, url.namespace);
  }

  async append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<void> {
    checkAppend(stream, records);
    if (records.length === 0) return;
    const events = records.map(({ id, type, data, hash }) =>
      esdb.binaryEvent({ id, type, data, metadata: { hash: hash.toString('base64') } }),
    );
    const expected = expectedRevision === NO_STREAM ? esdb.NO_STREAM : BigInt(expectedRevision);
    // The server itself recognises a repeat, by its ids.
    if (!(await this.connection.append(this.prefix + stream, expected, events))) {
      throw wrongRevision(stream, expectedRevision);
    }
    this.subscriptions.wake();
  }

  async readStream(stream: string, { direction, from, limit }: StreamRange): Promise<StoredRecord[]> {
    const forwards = direction === 'forwards';
    if (limit === 0 || (!forwards && from !== undefined && from < 0)) return [];
    const edge = forwards ? esdb.START : esdb.END;
    const fromRevision = from === undefined ? edge : BigInt(Math.max(from, 0));
    const events = this.connection.readStream(this.prefix + stream, {
      direction,
      fromRevision,
      maxCount: limit,
    });
    const records: StoredRecord[] = [];
    for await (const event of events) records.push(this.toRecord(event));
    return records;
  }

  async readAll({ after, limit, skipPayloads, skipTypes }: LogRange): Promise<LogPage> {
    const fromPosition = after === LOG_START ? esdb.START : { commit: after, prepare: after };
    const records: StoredRecord[] = [];
    let next = after;
    let scanned = 0;
    let bytes = 0;
    for await (const event of this.connection.readAll({ fromPosition, maxCount: SCAN_WINDOW })) {
      scanned++;
      // A read of `$all` includes the event at its starting position.
      if (positionOf(event) <= after) continue;
      if (records.length >= limit || bytes >= MAX_PAGE_BYTES) return { records, next, atEnd: false };
      next = positionOf(event);
      if (!event.streamId.startsWith(this.prefix)) continue;
      if (skipPayloads && event.streamId.startsWith(this.prefix + PAYLOAD_STREAM_PREFIX)) continue;
      const record = this.toRecord(event);
      if (skipTypes?.includes(record.type)) continue;
      records.push(record);
      bytes += record.data.length;
    }
    return { records, next, atEnd: scanned < SCAN_WINDOW };
  }

  async end(): Promise<Position> {
    const newest = this.connection.readAll({
      direction: esdb.BACKWARDS,
      fromPosition: esdb.END,
      maxCount: 1,
    });
    let end = LOG_START;
    for await (const event of newest) end = positionOf(event);
    return end;
  }

  subscribe(options: SubscribeOptions): Observable<StoredRecord> {
    return this.subscriptions.subscribe(options);
  }

  async close(): Promise<void> {
    this.subscriptions.close();
    await this.connection.close();
  }

  /** An event that something else wrote into one of our streams gets no hash, and so fails verification. */
  private toRecord(event: esdb.RecordedEvent): StoredRecord {
    const hash = (event.metadata as { hash?: unknown } | null | undefined)?.hash;
    return {
      stream: event.streamId.slice(this.prefix.length),
      revision: Number(event.revision),
      position: positionOf(event),
      id: event.id,
      type: event.type,
      data: Buffer.from(event.isJson ? JSON.stringify(event.data) : event.data),
      hash: Buffer.from(typeof hash === 'string' ? hash : '', 'base64'),
    };
  }
}

/** An appended event's commit and prepare positions are equal, so one number orders them. */
function positionOf(event: esdb.RecordedEvent): Position {
  return event.position?.commit ?? LOG_START;
}

async function ensureFormat(connection: EventStoreDbConnection, stream: string): Promise<number> {
  try {
    return await retryingConflicts(stream, MAX_FORMAT_ATTEMPTS, async () => {
      const last = await connection.last(stream);
      if (last) return (last.data as { format: number }).format;
      const event = esdb.jsonEvent({ type: 'FormatSet', data: { format: STORE_FORMAT } });
      if (await connection.append(stream, esdb.NO_STREAM, [event])) return STORE_FORMAT;
      throw wrongRevision(stream, NO_STREAM);
    });
  } catch (error) {
    if (!hasCode(error, 'store_busy')) throw error;
    throw new LedgerError('internal', 'store_damaged', `The stream ${stream} has lost its events.`, {
      remedy: 'Restore a backup into a new namespace, and set no $maxAge on its streams.',
    });
  }
}
