import { sql, type Expression } from 'kysely';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '#bus';
import type { LogEvent, LogQuery, Page } from '#contract';
import { mayEverywhere, parseJson, parseTime, type JsonObject } from '#core';
import { positionsThatChanged } from '#features/history';
import { inClear, type Reader, type Shown } from '#redaction';
import { fromJson, isAmong, reachedBy, withinScope } from '#store';
import { parseTarget } from '#terraform';
import { wholeRunId } from './run-filter.js';
import { db, type LogRow } from './tables.js';

/** These tell a reader nothing, and a run has hundreds. They are listed only when asked for by type. */
const BOOKKEEPING = [
  'RecordsStored',
  'RunHeartbeat',
  'ObjectsRead',
  'BaselinesSet',
  'ChecksRan',
  'LockRepeated',
  'SecretsChecked',
  'SensitiveAttributesLearned',
];

/** Events that name a selected object, and those whose version changed one. */
function concerns(target: string, state: string | undefined): Expression<boolean> {
  // A malformed address must fail even when no row is there to compare it with.
  parseTarget(target);
  return sql`(
    selects(${target}, data ->> '$.address')
    OR EXISTS (SELECT 1 FROM json_each(data, '$.objects') WHERE type = 'object' AND selects(${target}, value ->> '$.address'))
    OR position IN ${positionsThatChanged(target, state)}
  )`;
}

async function viewOf(reader: Reader, row: LogRow): Promise<Shown<LogEvent>> {
  const { stream, revision, type, time, actor, state, note } = row;
  return {
    ...{ cursor: String(row.position), stream, revision, type, time, actor },
    state: state ?? undefined,
    runId: row.run_id ?? undefined,
    data: inClear(parseJson(row.data) as JsonObject),
    note: state !== null && note !== null ? await reader.on(state).note(fromJson(note)) : undefined,
  };
}

/** Events in commit order. Those that concern no state, such as tokens, are for admins of the whole store. */
export function listEvents(
  reader: Reader,
  query: LogQuery & Paging & { readonly newestFirst?: boolean },
): Promise<Page<Shown<LogEvent>>> {
  const { caller, now } = reader;
  const { state, scope, run, actor, address, type, since, until, newestFirst } = query;
  const seesStore = mayEverywhere(caller, 'administer');
  const cursor = cursorNumber(query);
  const runId = run && wholeRunId(reader, run);
  let events = db
    .selectFrom('log')
    .selectAll()
    .where((row) => row.and({ state, of_run: runId, actor }))
    // Further on, one state may have rows where another has none yet, and a cursor would pass those.
    .where('position', '<=', reader.horizon)
    .where(sql<boolean>`iif(state IS NULL, ${Number(seesStore)}, ${reachedBy(caller)})`);
  events = type ? events.where(isAmong('type', type)) : events.where('type', 'not in', BOOKKEEPING);
  if (scope !== undefined)
    events = events.where(sql<boolean>`iif(state IS NULL, FALSE, ${withinScope(scope)})`);
  if (address !== undefined) events = events.where(concerns(address, state));
  if (since !== undefined) events = events.where('time', '>=', since && parseTime(since, now));
  if (until !== undefined) events = events.where('time', '<=', until && parseTime(until, now));
  if (cursor) events = events.where('position', newestFirst ? '<' : '>', cursor);
  const rows = reader.tables.all(
    events.orderBy('position', newestFirst ? 'desc' : 'asc').limit(query.limit + 1),
  );
  return mapPageInTurn(
    pageOf(rows, query, (row) => row.position),
    (row) => viewOf(reader, row),
  );
}
