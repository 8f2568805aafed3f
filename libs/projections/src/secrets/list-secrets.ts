import type { Page, SecretEvent, SecretsQuery, SecretSummary } from '#contract';
import { parseDurationMs, type Principal } from '#core';
import type { Sql } from '../engine/sql.js';
import { livesOf } from '../objects/lives.js';
import { latestRevision } from '../objects/revisions.js';
import { cursorNumber, mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { REVEALING } from '../redaction/redactor.js';
import { tablesFor } from '../states/list-states.js';
import { otherUses } from './other-uses.js';
import { pathOf, type SecretRow } from './rows.js';
import { shownSecretPath } from './shown-secret-path.js';

const DAY_MS = 86_400_000;
const MAX_HISTORY = 100;

function entriesOf(sql: Sql, secret: number, limit: number, type?: SecretEvent['type']): SecretEvent[] {
  const entries = sql.column<string>(
    'SELECT entry FROM secret_events WHERE secret = @secret AND type = coalesce(@type, type) ORDER BY rowid DESC LIMIT @limit',
    { secret, type, limit },
  );
  return entries.reverse().map((entry) => JSON.parse(entry) as SecretEvent);
}

async function summaryOf(
  models: ReadModels,
  sql: Sql,
  caller: Principal,
  row: SecretRow,
  reveal: boolean,
): Promise<SecretSummary> {
  const { address = '', key = '' } = latestRevision(sql, row.life) ?? {};
  const wholePath = pathOf(await models.ledger.vaults.forReading(key), row);
  const path = await shownSecretPath(models, sql, row, wholePath);
  const {
    writes = 0,
    reads = 0,
    reuses = 0,
  } = sql.get<Record<'writes' | 'reads' | 'reuses', number>>(
    `SELECT sum(type = 'written') AS writes, sum(type = 'unreadable') AS reads, count(entry ->> '$.reused') AS reuses
       FROM secret_events WHERE secret = ?`,
    row.id,
  ) ?? {};
  const [lastWritten] = entriesOf(sql, row.id, 1, 'written');
  const ageMs = lastWritten && models.ledger.clock().getTime() - Date.parse(lastWritten.time);
  return {
    address,
    path: reveal ? wholePath : path,
    writes,
    unreadableReads: reads,
    lastWritten,
    ageDays: ageMs === undefined ? undefined : Math.max(0, Math.floor(ageMs / DAY_MS)),
    reused: reuses > 0,
    cleared: row.cleared === 1,
    writeOnly: row.write_only === 1,
    outsideChangesUndetectable: row.undetectable === 1 && row.cleared === 0,
    alsoUsedAt: await otherUses(models, sql, caller, row, { state: row.state, address, path }),
    history: entriesOf(sql, row.id, MAX_HISTORY),
  };
}

function writtenBefore(now: Date, age: string): string {
  return new Date(Math.max(0, now.getTime() - parseDurationMs(age))).toISOString();
}

/** In the order in which they were first seen. */
export async function listSecrets(
  models: ReadModels,
  request: StateRequest,
  query: SecretsQuery & Paging,
): Promise<Page<SecretSummary>> {
  const { state, caller } = request;
  const before =
    query.olderThan === undefined ? undefined : writtenBefore(models.ledger.clock(), query.olderThan);
  const sql = await tablesFor(models, request);
  // Without `reveal`, a lens would load every secret of the state, even for an empty list.
  const reveal =
    query.reveal === true && (await models.lens(request, query, { via: 'secrets' })) === REVEALING;
  const lives = query.address === undefined ? undefined : JSON.stringify(livesOf(sql, state, query.address));
  const rows = sql.all<SecretRow>(
    `SELECT * FROM secrets WHERE state = @state AND id > @cursor
       AND (@lives IS NULL OR life IN (SELECT value FROM json_each(@lives)))
       AND (@before IS NULL OR NOT cleared AND written_at < @before)
       AND (NOT @undetectable OR NOT cleared AND undetectable)
     ORDER BY id LIMIT @limit`,
    {
      state,
      lives,
      before,
      undetectable: Number(query.undetectable ?? false),
      cursor: cursorNumber(query),
      limit: query.limit + 1,
    },
  );
  return mapPageInTurn(
    pageOf(rows, query, ({ id }) => id),
    (row) => summaryOf(models, sql, caller, row, reveal),
  );
}

export function countOverdueSecrets(sql: Sql, state: string, now: Date, age: string): number {
  const overdue = 'SELECT count(*) FROM secrets WHERE state = ? AND NOT cleared AND written_at < ?';
  return sql.column<number>(overdue, state, writtenBefore(now, age))[0] ?? 0;
}
