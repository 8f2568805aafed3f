import { CompiledQuery, sql, type Compilable, type Nullable } from 'kysely';
import type { Observable } from 'rxjs';
import { hasCode } from '#core';
import { precompiled } from '../../runtime/query-builder.js';
import {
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
import { checkAppend, checkRepeat, firstRevision, MAX_PAGE_BYTES, takePage } from '../rules.js';
import { SqlKeyring } from '../sql-keyring.js';
import { Subscriptions } from '../subscriptions.js';
import { PostgresDatabase, WRITE_SETTINGS } from './database.js';
import { queryBuilder, type Tables } from './tables.js';

/** How soon a subscriber sees an append whose notification was lost. */
const POLL_MS = 1000;
const CHANNEL = 'tfledger';
const UNIQUE_VIOLATION = '23505';

const tables = queryBuilder<Tables>();
type Row = Tables['tfledger_events'];
type SelectStream = (values: { stream: string; from: string; limit: number }) => Compilable<Row>;

// Positions come from a counter row, locked until commit: a sequence's numbers commit out of order, and
// a reader would skip the late ones. It is one statement, so a client that dies cannot keep the lock.
// The records' data travels as one binary value, because arrays are sent as text of twice the size.
const APPEND = `
  WITH counter AS (
    UPDATE tfledger_log SET last_position = last_position + cardinality($3::uuid[])
    WHERE ${WRITE_SETTINGS}
      AND $2::bigint = (SELECT coalesce(max(revision), ${NO_STREAM}) FROM tfledger_events WHERE stream = $1)
    RETURNING last_position - cardinality($3::uuid[]) AS previous
  ), inserted AS (
    INSERT INTO tfledger_events (position, stream, revision, id, type, hash, data)
    SELECT previous + n, $1, $2 + n, id, type, hash,
      substring($7::bytea FROM (sum(size) OVER (ORDER BY n) - size + 1)::integer FOR size)
    FROM counter, unnest($3::uuid[], $4::text[], $5::bytea[], $6::integer[]) WITH ORDINALITY AS r (id, type, hash, size, n)
  )
  SELECT pg_notify('${CHANNEL}', '') FROM counter`;

const streamInOrder = (bound: '>=' | '<=', order: 'asc' | 'desc'): SelectStream =>
  precompiled(({ stream, from, limit }) =>
    tables
      .selectFrom('tfledger_events')
      .selectAll()
      .where('stream', '=', stream)
      .where('revision', bound, from)
      .orderBy('revision', order)
      .limit(limit),
  );
const selectStream = { forwards: streamInOrder('>=', 'asc'), backwards: streamInOrder('<=', 'desc') };

const BYTES_BEFORE = sql<number>`sum(length(data)) OVER (ORDER BY position ROWS UNBOUNDED PRECEDING) - length(data)`;

/** A page without records is one row that holds only the log's end. */
const selectLog = precompiled(({ after, limit, skipPayloads, skipTypes }: Required<LogRange>) => {
  const page = tables
    .selectFrom('tfledger_events')
    .selectAll()
    .select(BYTES_BEFORE.as('bytes_before'))
    .where('position', '>', sql<string>`${after}`)
    .where(sql<boolean>`NOT (${skipPayloads} AND starts_with(stream, ${sql.lit(PAYLOAD_STREAM_PREFIX)}))`)
    .where('type', '<>', sql<string>`ALL(${skipTypes}::text[])`)
    .orderBy('position')
    .limit(limit);
  return tables
    .selectFrom('tfledger_log')
    .leftJoin(page.as('page'), (join) => join.on('bytes_before', '<', sql.lit(MAX_PAGE_BYTES)))
    .select('last_position')
    .selectAll('page')
    .orderBy('position');
});

export class PostgresStore implements EventStore {
  readonly keyring: KeyringStore;
  private readonly subscriptions: Subscriptions;

  private constructor(private readonly db: PostgresDatabase) {
    this.keyring = new SqlKeyring(db, queryBuilder(), 'tfledger_keyring');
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
    if (await this.insert(stream, expectedRevision, records)) return this.subscriptions.wake();
    const range = { direction: 'forwards', from: expectedRevision + 1, limit: records.length } as const;
    checkRepeat(stream, expectedRevision, records, await this.readStream(stream, range));
  }

  async readStream(stream: string, range: StreamRange): Promise<StoredRecord[]> {
    const from = String(firstRevision(range));
    const rows = await this.db.query(selectStream[range.direction]({ stream, from, limit: range.limit }));
    return rows.map(toRecord);
  }

  async readAll(range: LogRange): Promise<LogPage> {
    const { skipPayloads = false, skipTypes = [] } = range;
    const rows = await this.db.query(selectLog({ ...range, skipPayloads, skipTypes }));
    const records = rows.flatMap((row) => (holdsRecord(row) ? toRecord(row) : []));
    return takePage(records, range, BigInt(rows[0]?.last_position ?? 0));
  }

  async end(): Promise<Position> {
    const [log] = await this.db.query(tables.selectFrom('tfledger_log').select('last_position'));
    return BigInt(log?.last_position ?? 0);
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
      const append = CompiledQuery.raw(APPEND, [
        stream,
        expectedRevision,
        records.map(({ id }) => id),
        records.map(({ type }) => type),
        records.map(({ hash }) => hash),
        records.map(({ data }) => data.length),
        Buffer.concat(records.map(({ data }) => data)),
      ]);
      return (await this.db.query({ compile: () => append })).length > 0;
    } catch (error) {
      // Another append passed the same revision check and got the counter first.
      if (error instanceof Error && hasCode(error.cause, UNIQUE_VIOLATION)) return false;
      throw error;
    }
  }
}

function holdsRecord(row: Nullable<Row>): row is Row {
  return row.position !== null;
}

function toRecord({ stream, revision, position, id, type, hash, data }: Row): StoredRecord {
  return { stream, revision: Number(revision), position: BigInt(position), id, type, hash, data };
}
