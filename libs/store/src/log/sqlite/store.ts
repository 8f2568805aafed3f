import { join } from 'node:path';
import { sql, type Compilable, type InferResult, type Insertable } from 'kysely';
import type { Observable } from 'rxjs';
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
import { checkAppend, checkRepeat, firstRevision, takePage } from '../rules.js';
import { Subscriptions } from '../subscriptions.js';
import { SqliteDatabase } from './database.js';
import { SqliteKeyring } from './keyring.js';
import { tables, type Tables } from './tables.js';

/** How soon a subscriber sees what another process wrote. */
const POLL_MS = 200;

const COLUMNS = ['position', 'name as stream', 'revision', 'events.id', 'type', 'hash', 'data'] as const;
const BY_STREAM = tables
  .selectFrom('streams')
  .innerJoin('events', 'events.stream', 'streams.id')
  .select(COLUMNS);
type Row = InferResult<typeof BY_STREAM>[number];
type Select<Values> = (values: Values) => Compilable<Row>;

const streamInOrder = (
  bound: '>=' | '<=',
  order: 'asc' | 'desc',
): Select<{ stream: string; from: number; limit: number }> =>
  precompiled(({ stream, from, limit }) =>
    BY_STREAM.where('name', '=', stream)
      .where('revision', bound, from)
      .orderBy('revision', order)
      .limit(limit),
  );
const selectStream = { forwards: streamInOrder('>=', 'asc'), backwards: streamInOrder('<=', 'desc') };

const logInOrder = (skipPayloads: boolean): Select<{ after: Position; skipTypesJson: string }> =>
  precompiled(({ after, skipTypesJson }) =>
    tables
      .selectFrom('events')
      // CROSS JOIN keeps `events` as the outer loop, so rows arrive in order and nothing is sorted.
      .crossJoin('streams')
      .select(COLUMNS)
      .whereRef('events.stream', '=', 'streams.id')
      .where('position', '>', sql<number>`${after}`)
      .where('type', 'not in', sql<string>`(SELECT value FROM json_each(${skipTypesJson}))`)
      .$if(skipPayloads, (log) =>
        log.where(sql<boolean>`name NOT GLOB ${sql.lit(`${PAYLOAD_STREAM_PREFIX}*`)}`),
      )
      .orderBy('position'),
  );
const [selectLog, selectLogWithoutPayloads] = [logInOrder(false), logInOrder(true)];

const selectEnd = precompiled(() =>
  tables.selectFrom('events').select(({ fn }) => fn.max('position').as('end')),
);
const selectLastRevision = precompiled(({ stream }: { stream: number }) =>
  tables
    .selectFrom('events')
    .select(({ fn }) => fn.max('revision').as('last'))
    .where('stream', '=', stream),
);
const selectStreamId = precompiled(({ name }: { name: string }) =>
  tables.selectFrom('streams').select('id').where('name', '=', name),
);
const insertStream = precompiled(({ name }: { name: string }) =>
  tables.insertInto('streams').values({ name }),
);
const insertEvent = precompiled(({ stream, revision, id, type, hash, data }: Insertable<Tables['events']>) =>
  tables.insertInto('events').values({ stream, revision, id, type, hash, data }),
);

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
      const last = this.db.all(selectLastRevision({ stream: streamId }))[0]?.last ?? NO_STREAM;
      if (last === expectedRevision) {
        this.insert(streamId, expectedRevision + 1, records);
        return;
      }
      const stored = this.db.all(
        selectStream.forwards({ stream, from: expectedRevision + 1, limit: records.length }),
      );
      checkRepeat(stream, expectedRevision, records, stored.map(toRecord));
    });
    this.subscriptions.wake();
  }

  readStream(stream: string, range: StreamRange): Promise<StoredRecord[]> {
    const query = selectStream[range.direction]({ stream, from: firstRevision(range), limit: range.limit });
    return this.db.read(() => this.db.all(query).map(toRecord));
  }

  readAll(range: LogRange): Promise<LogPage> {
    return this.db.read(() => {
      const end = BigInt(this.db.all(selectEnd({}))[0]?.end ?? 0);
      const select = range.skipPayloads ? selectLogWithoutPayloads : selectLog;
      const rows = this.db.iterate(
        select({ after: range.after, skipTypesJson: JSON.stringify(range.skipTypes ?? []) }),
      );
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

  private streamId(name: string): number {
    return (
      this.db.all(selectStreamId({ name }))[0]?.id ??
      Number(this.db.run(insertStream({ name })).lastInsertRowid)
    );
  }

  private insert(stream: number, first: number, records: readonly NewRecord[]): void {
    records.forEach(({ id: uuid, type, hash, data }, index) => {
      const id = Buffer.from(uuid.replaceAll('-', ''), 'hex');
      this.db.run(insertEvent({ stream, revision: first + index, id, type, hash, data }));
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
