import type { Observable } from 'rxjs';
import { hasCode } from '#core';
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
import { checkAppend, checkRepeat, firstRevision, MAX_PAGE_BYTES, takePage } from '../rules.js';
import { Subscriptions } from '../subscriptions.js';
import { PostgresDatabase } from './database.js';
import { PostgresKeyring } from './keyring.js';

/** How soon a subscriber sees an append whose notification was lost. */
const POLL_MS = 1000;
const CHANNEL = 'tfledger';
const UNIQUE_VIOLATION = '23505';

interface Row extends Omit<StoredRecord, 'position' | 'revision'> {
  readonly position: string;
  readonly revision: string;
}

/** A page without records is one row that holds only the log's end. */
type PageRow = { readonly last_position: string } & (Row | { readonly position: null });

// Positions come from a counter row, locked until commit: a sequence's numbers commit out of order, and
// a reader would skip the late ones. It is one statement, so a client that dies cannot keep the lock.
// The records' data travels as one binary value, because arrays are sent as text of twice the size.
const APPEND = `
  WITH counter AS (
    UPDATE tfledger_log SET last_position = last_position + cardinality($3::uuid[])
    WHERE $2::bigint = (SELECT coalesce(max(revision), ${NO_STREAM}) FROM tfledger_events WHERE stream = $1)
    RETURNING last_position - cardinality($3::uuid[]) AS previous
  ), inserted AS (
    INSERT INTO tfledger_events (position, stream, revision, id, type, hash, data)
    SELECT previous + n, $1, $2 + n, id, type, hash,
      substring($7::bytea FROM (sum(size) OVER (ORDER BY n) - size + 1)::integer FOR size)
    FROM counter, unnest($3::uuid[], $4::text[], $5::bytea[], $6::integer[]) WITH ORDINALITY AS r (id, type, hash, size, n)
  )
  SELECT pg_notify('${CHANNEL}', '') FROM counter`;

const STREAM = 'SELECT * FROM tfledger_events WHERE stream = $1';
const READ_STREAM = {
  forwards: `${STREAM} AND revision >= $2 ORDER BY revision LIMIT $3`,
  backwards: `${STREAM} AND revision <= $2 ORDER BY revision DESC LIMIT $3`,
};

const READ_LOG = `
  SELECT last_position, page.* FROM tfledger_log LEFT JOIN (
    SELECT *, sum(length(data)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) - length(data) AS bytes_before
    FROM tfledger_events
    WHERE position > $1 AND NOT ($3 AND starts_with(stream, '${PAYLOAD_STREAM_PREFIX}')) AND type <> ALL($4::text[])
    ORDER BY position LIMIT $2
  ) page ON bytes_before < ${MAX_PAGE_BYTES}
  ORDER BY position`;

export class PostgresStore implements EventStore {
  readonly keyring: KeyringStore;
  private readonly subscriptions: Subscriptions;

  private constructor(private readonly db: PostgresDatabase) {
    this.keyring = new PostgresKeyring(db);
    this.subscriptions = new Subscriptions(this, POLL_MS, db.listen(CHANNEL));
  }

  static async open(url: string): Promise<PostgresStore> {
    const db = new PostgresDatabase(url);
    await db.migrate();
    return new PostgresStore(db);
  }

  async append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<void> {
    checkAppend(stream, records);
    if (records.length === 0) return;
    if (await this.insert(stream, expectedRevision, records)) {
      this.subscriptions.wake();
      return;
    }
    const range = { direction: 'forwards', from: expectedRevision + 1, limit: records.length } as const;
    checkRepeat(stream, expectedRevision, records, await this.readStream(stream, range));
  }

  async readStream(stream: string, range: StreamRange): Promise<StoredRecord[]> {
    const rows = await this.db.query<Row>(READ_STREAM[range.direction], [
      stream,
      firstRevision(range),
      range.limit,
    ]);
    return rows.map(toRecord);
  }

  async readAll(range: LogRange): Promise<LogPage> {
    const rows = await this.db.query<PageRow>(READ_LOG, [
      range.after,
      range.limit,
      range.skipPayloads ?? false,
      range.skipTypes ?? [],
    ]);
    const records = rows.flatMap((row) => (row.position === null ? [] : toRecord(row)));
    return takePage(records, range, BigInt(rows[0]?.last_position ?? 0));
  }

  subscribe(options: SubscribeOptions): Observable<StoredRecord> {
    return this.subscriptions.subscribe(options);
  }

  async close(): Promise<void> {
    this.subscriptions.close();
    await this.db.close();
  }

  /** Returns false if the stream is at another revision. */
  private async insert(
    stream: string,
    expectedRevision: number,
    records: readonly NewRecord[],
  ): Promise<boolean> {
    try {
      const rows = await this.db.query(APPEND, [
        stream,
        expectedRevision,
        records.map(({ id }) => id),
        records.map(({ type }) => type),
        records.map(({ hash }) => hash),
        records.map(({ data }) => data.length),
        Buffer.concat(records.map(({ data }) => data)),
      ]);
      return rows.length > 0;
    } catch (error) {
      // A rival passed the same revision check and got the counter first.
      if (error instanceof Error && hasCode(error.cause, UNIQUE_VIOLATION)) return false;
      throw error;
    }
  }
}

function toRecord({ stream, revision, position, id, type, hash, data }: Row): StoredRecord {
  return { stream, revision: Number(revision), position: BigInt(position), id, type, hash, data };
}
