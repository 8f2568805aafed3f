import { join } from 'node:path';
import type { Observable } from 'rxjs';
import {
  NO_STREAM,
  PAYLOAD_STREAM_PREFIX,
  type EventStore,
  type KeyringStore,
  type LogPage,
  type LogRange,
  type NewRecord,
  type StoredRecord,
  type StreamRange,
  type SubscribeOptions,
} from '../port.js';
import { checkAppend, checkRepeat, firstRevision, takePage } from '../rules.js';
import { Subscriptions } from '../subscriptions.js';
import { SqliteDatabase } from './database.js';
import { SqliteKeyring } from './keyring.js';

/** How soon a subscriber sees what another process wrote. */
const POLL_MS = 200;

interface Row extends Omit<StoredRecord, 'id' | 'position'> {
  readonly id: Buffer;
  readonly position: number;
}

const COLUMNS = 'position, name AS stream, revision, events.id, type, hash, data';
const STREAM = `SELECT ${COLUMNS} FROM streams JOIN events ON events.stream = streams.id WHERE name = ?`;
const READ_STREAM = {
  forwards: `${STREAM} AND revision >= ? ORDER BY revision LIMIT ?`,
  backwards: `${STREAM} AND revision <= ? ORDER BY revision DESC LIMIT ?`,
};
// CROSS JOIN keeps `events` as the outer loop, so rows arrive in order and nothing is sorted.
const LOG = `SELECT ${COLUMNS} FROM events CROSS JOIN streams ON events.stream = streams.id
  WHERE position > ? AND type NOT IN (SELECT value FROM json_each(?))`;
const READ_LOG = `${LOG} ORDER BY position`;
const READ_LOG_WITHOUT_PAYLOADS = `${LOG} AND name NOT GLOB '${PAYLOAD_STREAM_PREFIX}*' ORDER BY position`;

/** SQLite has one writer at a time, so row ids are a commit order without gaps. */
export class SqliteStore implements EventStore {
  readonly keyring: KeyringStore;
  private readonly subscriptions = new Subscriptions(this, POLL_MS);

  private constructor(private readonly db: SqliteDatabase) {
    this.keyring = new SqliteKeyring(db);
  }

  static async open(dataDirectory: string): Promise<SqliteStore> {
    return new SqliteStore(await SqliteDatabase.open(join(dataDirectory, 'ledger.sqlite')));
  }

  async append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<void> {
    checkAppend(stream, records);
    if (records.length === 0) return;
    await this.db.write(() => {
      const streamId = this.streamId(stream);
      const last = this.db.sql<number | null>('SELECT max(revision) FROM events WHERE stream = ?');
      if ((last.pluck().get(streamId) ?? NO_STREAM) === expectedRevision) {
        this.insert(streamId, expectedRevision + 1, records);
        return;
      }
      const stored = this.db.sql<Row>(READ_STREAM.forwards).all(stream, expectedRevision + 1, records.length);
      checkRepeat(stream, expectedRevision, records, stored.map(toRecord));
    });
    this.subscriptions.wake();
  }

  readStream(stream: string, range: StreamRange): Promise<StoredRecord[]> {
    return this.db.read(() =>
      this.db
        .sql<Row>(READ_STREAM[range.direction])
        .all(stream, firstRevision(range), range.limit)
        .map(toRecord),
    );
  }

  readAll(range: LogRange): Promise<LogPage> {
    return this.db.read(() => {
      const end = BigInt(this.db.sql<number | null>('SELECT max(position) FROM events').pluck().get() ?? 0);
      const query = this.db.sql<Row>(range.skipPayloads ? READ_LOG_WITHOUT_PAYLOADS : READ_LOG);
      const rows = query.iterate(range.after, JSON.stringify(range.skipTypes ?? []));
      return takePage(toRecords(rows), range, end);
    });
  }

  subscribe(options: SubscribeOptions): Observable<StoredRecord> {
    return this.subscriptions.subscribe(options);
  }

  close(): Promise<void> {
    this.subscriptions.close();
    this.db.close();
    return Promise.resolve();
  }

  private streamId(name: string): number | bigint {
    return (
      this.db.sql<number>('SELECT id FROM streams WHERE name = ?').pluck().get(name) ??
      this.db.sql('INSERT INTO streams (name) VALUES (?)').run(name).lastInsertRowid
    );
  }

  private insert(streamId: number | bigint, revision: number, records: readonly NewRecord[]): void {
    const insert = this.db.sql(
      'INSERT INTO events (stream, revision, id, type, hash, data) VALUES (?, ?, ?, ?, ?, ?)',
    );
    records.forEach(({ id, type, hash, data }, index) => {
      insert.run(streamId, revision + index, Buffer.from(id.replaceAll('-', ''), 'hex'), type, hash, data);
    });
  }
}

function toRecord(row: Row): StoredRecord {
  const id = row.id.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return { ...row, id, position: BigInt(row.position) };
}

function* toRecords(rows: Iterable<Row>): Generator<StoredRecord> {
  for (const row of rows) yield toRecord(row);
}
