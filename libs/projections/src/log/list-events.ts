import type { LogEvent, LogQuery, Page } from '#contract';
import {
  EVERY_STATE,
  may,
  parseJson,
  parseTime,
  type JsonObject,
  type PayloadRef,
  type Principal,
} from '#core';
import { parseTarget } from '#terraform';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels } from '../read-models.js';
import { stateFilter } from '../states/list-states.js';

interface LogRow extends Pick<LogEvent, 'stream' | 'revision' | 'type' | 'time' | 'actor'> {
  readonly position: number;
  readonly state: string | null;
  readonly run_id: string | null;
  readonly data: string;
  readonly note: string | null;
}

export interface LogPaging extends Paging {
  readonly newestFirst?: boolean;
}

/** Events that name a selected object, and those whose version changed one. */
const CONCERNS_ADDRESS = `(
  selects(@address, data ->> '$.address')
  OR EXISTS (SELECT 1 FROM json_each(data, '$.objects') WHERE type = 'object' AND selects(@address, value ->> '$.address'))
  OR (stream, revision) IN (
    SELECT event ->> '$.stream', event ->> '$.revision' FROM revisions JOIN versions USING (state, version)
    WHERE state = coalesce(@state, state) AND selects(@address, address)
  )
)`;

/** A run has hundreds of these, and they tell a reader nothing. They are listed only when asked for by type. */
const IS_BOOKKEEPING = `type IN ('RecordsStored', 'RunHeartbeat')`;

const FILTERS = {
  state: 'state = @state',
  run: 'run_id = @run',
  actor: 'actor = @actor',
  address: CONCERNS_ADDRESS,
  type: 'type IN (SELECT value FROM json_each(@type))',
  since: 'time >= @since',
  until: 'time <= @until',
} as const;

async function viewOf(models: ReadModels, row: LogRow): Promise<LogEvent> {
  const { stream, revision, type, time, actor, state, note } = row;
  return {
    cursor: String(row.position),
    stream,
    revision,
    type,
    time,
    actor,
    state: state ?? undefined,
    runId: row.run_id ?? undefined,
    data: parseJson(row.data) as JsonObject,
    note:
      state !== null && note !== null ? await models.note(state, JSON.parse(note) as PayloadRef) : undefined,
  };
}

/** Events in commit order. Those that concern no state, such as tokens, are for admins of the whole store. */
export async function listEvents(
  models: ReadModels,
  caller: Principal,
  query: LogQuery & LogPaging,
): Promise<Page<LogEvent>> {
  // A malformed address must fail even when no row is there to compare it with.
  if (query.address !== undefined) parseTarget(query.address);
  const now = models.ledger.clock();
  const values: Record<keyof typeof FILTERS, string | undefined> = {
    state: stateFilter(caller, query.state),
    run: query.run,
    actor: query.actor,
    address: query.address,
    type: query.type && JSON.stringify(query.type),
    since: query.since && parseTime(query.since, now),
    until: query.until && parseTime(query.until, now),
  };
  const filters = Object.entries(FILTERS).filter(
    ([name]) => values[name as keyof typeof FILTERS] !== undefined,
  );
  const [beyond, order] = query.newestFirst ? ['<', 'DESC'] : ['>', 'ASC'];

  const rows = (await models.current()).all<LogRow>(
    `SELECT * FROM log
     WHERE position ${beyond} @cursor AND iif(state IS NULL, @seesStore, in_scope(@scope, state))
       AND (@type IS NOT NULL OR NOT ${IS_BOOKKEEPING})
       ${filters.map(([, condition]) => `AND ${condition}`).join(' ')}
     ORDER BY position ${order} LIMIT @limit`,
    {
      ...values,
      cursor: cursorNumber(query) || (query.newestFirst ? Number.MAX_SAFE_INTEGER : 0),
      scope: caller.scope,
      seesStore: Number(may(caller, 'administer') && caller.scope === EVERY_STATE),
      limit: query.limit + 1,
    },
  );
  const page = pageOf(rows, query, (row) => row.position);
  return mapPageInTurn(page, (row) => viewOf(models, row));
}
