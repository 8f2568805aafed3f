import { join } from 'node:path';
import { sql, type Compilable, type InferResult, type Insertable } from 'kysely';
import type { Observable } from 'rxjs';
import { precompiled, queryBuilder } from '../../runtime/query-builder.js';
import type { Tables } from '../../runtime/tables.js';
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
import { SqlKeyring } from '../sql-keyring.js';
import { Subscriptions } from '../subscriptions.js';
import { SqliteDatabase } from './database.js';
import { log, type LogTables } from './tables.js';

/** How soon a subscriber sees what another process wrote. */
const POLL_MS = 200;

const COLUMNS = ['position', 'name as stream', 'revision', 'events.id', 'type', 'hash', 'data'] as const;
const BY_STREAM = log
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
    log
      .selectFrom('events')
      // CROSS JOIN keeps `events` as the outer loop, so rows arrive in order and nothing is sorted.
      .crossJoin('streams')
      .select(COLUMNS)
      .whereRef('events.stream', '=', 'streams.id')
      .where('position', '>', sql<number>`${after}`)
      .where('type', 'not in', sql<string>`(SELECT value FROM json_each(${skipTypesJson}))`)
      .$if(skipPayloads, (events) =>
        events.where(sql<boolean>`name NOT GLOB ${sql.lit(`${PAYLOAD_STREAM_PREFIX}*`)}`),
      )
      .orderBy('position'),
  );
const [selectLog, selectLogWithoutPayloads] = [logInOrder(false), logInOrder(true)];

const selectEnd = precompiled(() =>
  log.selectFrom('events').select(({ fn }) => fn.max('position').as('end')),
);
const selectLastRevision = precompiled(({ stream }: { stream: number }) =>
  log
    .selectFrom('events')
    .select(({ fn }) => fn.max('revision').as('last'))
    .where('stream', '=', stream),
);
const selectStreamId = precompiled(({ name }: { name: string }) =>
  log.selectFrom('streams').select('id').where('name', '=', name),
);
const insertStream = precompiled(({ name }: { name: string }) => log.insertInto('streams').values({ name }));
const insertEvent = precompiled(
  ({ stream, revision, id, type, hash, data }: Insertable<LogTables['events']>) =>
    log.insertInto('events').values({ stream, revision, id, type, hash, data }),
);

/** SQLite has one writer at a time, so row ids are a commit order without gaps. */
export class SqliteStore implements EventStore {
  readonly keyring: KeyringStore;
  private readonly subscriptions = new Subscriptions(this, POLL_MS);

  private constructor(private readonly db: SqliteDatabase) {
    this.keyring = new SqlKeyring(db, queryBuilder(), 'keyring');
  }

  static async open(dataDirectory: string): Promise<SqliteStore> {
    return new SqliteStore(await SqliteDatabase.open(join(dataDirectory, 'ledger.sqlite')));
  }

  async append(stream: string, expectedRevision: number, records: readonly NewRecord[]): Promise<void> {
    checkAppend(stream, records);
    if (records.length === 0) return;
    await this.db.write((tables) => {
      const streamId =
        tables.get(selectStreamId({ name: stream }))?.id ?? tables.run(insertStream({ name: stream })).id;
      const from = expectedRevision + 1;
      if ((tables.get(selectLastRevision({ stream: streamId }))?.last ?? NO_STREAM) !== expectedRevision) {
        const stored = tables.all(selectStream.forwards({ stream, from, limit: records.length }));
        return checkRepeat(stream, expectedRevision, records, stored.map(toRecord));
      }
      records.forEach(({ id: uuid, type, hash, data }, index) => {
        const id = Buffer.from(uuid.replaceAll('-', ''), 'hex');
        tables.run(insertEvent({ stream: streamId, revision: from + index, id, type, hash, data }));
      });
    });
    this.subscriptions.wake();
  }

  readStream(stream: string, range: StreamRange): Promise<StoredRecord[]> {
    const query = selectStream[range.direction]({ stream, from: firstRevision(range), limit: range.limit });
    return this.db.read((tables) => tables.all(query).map(toRecord));
  }

  readAll(range: LogRange): Promise<LogPage> {
    return this.db.read((tables) => {
      const end = endOf(tables);
      const select = range.skipPayloads ? selectLogWithoutPayloads : selectLog;
      const rows = tables.iterate(
        select({ after: range.after, skipTypesJson: JSON.stringify(range.skipTypes ?? []) }),
      );
      return takePage(toRecords(rows), range, end);
    });
  }

  end(): Promise<Position> {
    return this.db.read(endOf);
  }

  subscribe(options: SubscribeOptions): Observable<StoredRecord> {
    return this.subscriptions.subscribe(options);
  }

  close(): Promise<void> {
    this.subscriptions.close();
    this.db.close();
    return Promise.resolve();
  }
}

function endOf(tables: Tables): Position {
  return BigInt(tables.get(selectEnd({}))?.end ?? 0);
}

function toRecord(row: Row): StoredRecord {
  const id = row.id.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return { ...row, id, position: BigInt(row.position) };
}

function* toRecords(rows: Iterable<Row>): Generator<StoredRecord> {
  for (const row of rows) yield toRecord(row);
}
