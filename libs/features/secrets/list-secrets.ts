import { sql, type Expression } from 'kysely';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import {
  OUTSIDE_WRITER,
  type Page,
  type SecretEvent,
  type SecretsQuery,
  type SecretSummary,
} from '#contract';
import { parseDurationMs } from '#core';
import { historiesOf } from '#features/history';
import { authorOf } from '#features/states';
import type { Reader, StateReader } from '#redaction';
import { breathing, fromJson, isAmong } from '#store';
import { otherUses } from './other-uses.js';
import { secrets } from './rows.js';
import { SecretPlaces } from './secret-places.js';
import { db, type SecretRow } from './tables.js';

const DAY_MS = 86_400_000;
const MAX_HISTORY = 100;

/** A mirror may have learnt since when an outside write was made, and by whom. */
function withAuthor({ tables, state }: StateReader, entry: SecretEvent): SecretEvent {
  if (entry.actor !== OUTSIDE_WRITER) return entry;
  const { time, who, copied } = authorOf(tables, state, entry.version);
  return { ...entry, time, who, copied };
}

function entriesOf(
  reader: StateReader,
  secret: number,
  limit: number,
  type?: SecretEvent['type'],
): SecretEvent[] {
  const newest = db
    .selectFrom('secret_events')
    .select('entry')
    .where((row) => row.and({ secret, type }))
    .orderBy('rowid', 'desc')
    .limit(limit);
  return reader.tables
    .column(newest)
    .reverse()
    .map((entry) => withAuthor(reader, fromJson(entry)));
}

async function summaryOf(
  places: SecretPlaces,
  row: SecretRow,
  { reveal, withoutUses }: SecretsQuery,
): Promise<SecretSummary> {
  const { tables, state, now } = places.reader;
  const { address, path, wholePath } = await places.ofSecret(row);
  const counts = tables.get(
    db
      .selectFrom('secret_events')
      .select([
        sql<number>`sum(type = 'written')`.as('writes'),
        sql<number>`sum(type = 'unreadable')`.as('reads'),
        sql<number>`count(entry ->> '$.reused')`.as('reuses'),
      ])
      .where('secret', '=', row.id),
  );
  const [lastWritten] = entriesOf(places.reader, row.id, 1, 'written');
  const ageMs = lastWritten && now.getTime() - Date.parse(lastWritten.time);
  return {
    address,
    path: reveal ? wholePath : path,
    writes: counts?.writes ?? 0,
    unreadableReads: counts?.reads ?? 0,
    lastWritten,
    ageDays: ageMs === undefined ? undefined : Math.max(0, Math.floor(ageMs / DAY_MS)),
    reused: Boolean(counts?.reuses),
    cleared: row.cleared === 1,
    writeOnly: row.write_only === 1,
    outsideChangesUndetectable: row.undetectable === 1 && row.cleared === 0,
    alsoUsedAt: withoutUses ? [] : await otherUses(places, row, { state, address, path }),
    history: entriesOf(places.reader, row.id, MAX_HISTORY),
  };
}

function olderThan({ now }: Reader, age: string): Expression<boolean> {
  return sql`NOT cleared AND written_at < ${new Date(Math.max(0, now.getTime() - parseDurationMs(age))).toISOString()}`;
}

/** In the order in which they were first seen. */
export async function listSecrets(
  reader: StateReader,
  query: SecretsQuery & Paging,
): Promise<Page<SecretSummary>> {
  let selected = secrets.where('state', '=', reader.state).where('id', '>', cursorNumber(query));
  if (query.olderThan !== undefined) selected = selected.where(olderThan(reader, query.olderThan));
  if (query.address !== undefined)
    selected = selected.where(isAmong('history', historiesOf(reader, query.address)));
  if (query.undetectable) selected = selected.where((row) => row.and({ cleared: 0, undetectable: 1 }));
  const reveal = await reader.reveals({ via: 'secrets' });
  const rows = reader.tables.all(selected.orderBy('id').limit(query.limit + 1));
  const [places, breathe] = [new SecretPlaces(reader), breathing()];
  return mapPageInTurn(
    pageOf(rows, query, ({ id }) => id),
    async (row) => {
      await breathe();
      return summaryOf(places, row, { ...query, reveal });
    },
  );
}

export function countOverdueSecrets(reader: StateReader, age: string): number {
  const count = db.selectFrom('secrets').select(({ fn }) => fn.countAll<number>().as('count'));
  return reader.tables.get(count.where('state', '=', reader.state).where(olderThan(reader, age)))?.count ?? 0;
}
