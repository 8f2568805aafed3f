import type { Page, RunStatus, RunSummary, UnrecoveredRun } from '#contract';
import { LedgerError, type Principal } from '#core';
import { isUnsettled, runStatus, type RunHead } from '#domain';
import { unknownRun, type LoadedRun } from '#ledger';
import type { ChangeCounts } from '#recording';
import type { Sql } from '../engine/sql.js';
import { cursorNumber, mapPage, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';
import { tablesFor } from '../states/list-states.js';

const MIN_PREFIX_LENGTH = 4;

interface RunRow {
  readonly position: number;
  readonly id: string;
  readonly state: string;
  readonly actor: string;
  readonly started_at: string;
  readonly ended_at: string | null;
  readonly command: string;
  readonly facts: string;
  readonly changes: string | null;
  /** Null for a plain engine command. */
  readonly head: string | null;
  readonly forced: number;
  readonly holds_lock: number;
  readonly versions: string;
}

const RUNS = `
  SELECT *,
    EXISTS (SELECT 1 FROM run_locks WHERE run_locks.state = runs.state AND run = id) AS holds_lock,
    (SELECT json_group_array(version ORDER BY version) FROM run_versions WHERE run = id) AS versions
  FROM runs`;

function plainStatus(row: RunRow): RunStatus {
  if (row.ended_at === null) return 'running';
  return row.forced ? 'interrupted' : 'finished';
}

function summaryOf(row: RunRow, now: Date): RunSummary {
  const head = row.head === null ? undefined : (JSON.parse(row.head) as RunHead);
  const status = head ? runStatus(head, now) : plainStatus(row);
  const holdsLock = row.holds_lock === 1;
  return {
    id: row.id,
    state: row.state,
    status,
    command: row.command,
    recorded: head !== undefined,
    actor: row.actor,
    startedAt: row.started_at,
    lastSeenAt: head?.lastSeenAt ?? row.ended_at ?? row.started_at,
    endedAt: row.ended_at ?? undefined,
    needsRecovery: head !== undefined && status !== 'running' && (holdsLock || isUnsettled(head)),
    holdsLock,
    versions: JSON.parse(row.versions) as number[],
    changes: row.changes === null ? undefined : (JSON.parse(row.changes) as ChangeCounts),
    ...(JSON.parse(row.facts) as Pick<RunSummary, 'engine' | 'git' | 'ciUrl' | 'resumes'>),
  };
}

export function runSummary(sql: Sql, id: string, now: Date): RunSummary | undefined {
  const row = sql.get<RunRow>(`${RUNS} WHERE id = ?`, id);
  return row && summaryOf(row, now);
}

export async function listRuns(
  models: ReadModels,
  request: StateRequest,
  paging: Paging,
): Promise<Page<RunSummary>> {
  const rows = (await tablesFor(models, request)).all<RunRow>(
    `${RUNS} WHERE state = ? AND position < ? ORDER BY position DESC LIMIT ?`,
    request.state,
    cursorNumber(paging) || Number.MAX_SAFE_INTEGER,
    paging.limit + 1,
  );
  const now = models.ledger.clock();
  return mapPage(
    pageOf(rows, paging, (row) => row.position),
    (row) => summaryOf(row, now),
  );
}

/** Takes a run's id, or enough of its start. A run outside the caller's scope does not exist for them. */
export async function findRun(models: ReadModels, caller: Principal, id: string): Promise<RunSummary> {
  const prefix = id.trim().toLowerCase();
  const [row, another] = (await models.current()).all<RunRow>(
    `${RUNS} WHERE id BETWEEN @prefix AND @prefix || 'z' AND in_scope(@scope, state) LIMIT 2`,
    { prefix, scope: caller.scope },
  );
  if (!row || prefix.length < MIN_PREFIX_LENGTH) throw unknownRun(id);
  if (!another) return summaryOf(row, models.ledger.clock());
  throw new LedgerError('invalid', 'ambiguous_run', `More than one run begins with ${prefix}.`, {
    remedy: 'Give more of its id.',
  });
}

/** As `findRun`, for what only a recorded run has. */
export async function findRecordedRun(models: ReadModels, caller: Principal, id: string): Promise<LoadedRun> {
  const run = await findRun(models, caller, id);
  if (run.recorded) return models.ledger.runs.load(run.id);
  throw new LedgerError(
    'conflict',
    'run_not_recorded',
    `Run ${run.id} is a plain engine command, so nothing of it was recorded.`,
    {
      remedy:
        'Use "tfledger apply" to record runs. To free a lock that this one left, use "terraform force-unlock".',
    },
  );
}

/** The oldest 100 with results that no version may hold, live ones too. */
export function unsettledRuns(sql: Sql, state: string, now: Date): RunSummary[] {
  const rows = sql.all<RunRow>(
    `${RUNS} WHERE state = ? AND head ->> '$.mutatedAt' > head ->> '$.settledAt' ORDER BY position LIMIT 100`,
    state,
  );
  return rows.map((row) => summaryOf(row, now));
}

/** Oldest first. A live run that holds the lock is left out, because the lock already protects it. */
export async function listUnrecoveredRuns(models: ReadModels, state: string): Promise<UnrecoveredRun[]> {
  return unsettledRuns(await models.current(), state, models.ledger.clock())
    .filter((run) => run.needsRecovery || !run.holdsLock)
    .map(({ id, status, actor, startedAt, lastSeenAt }) => ({
      id,
      running: status === 'running',
      actor,
      startedAt,
      lastSeenAt,
    }));
}

export async function runWithPlan(models: ReadModels, digest: string): Promise<string | undefined> {
  const sql = await models.current();
  return sql.column<string>('SELECT id FROM runs WHERE plan_digest = ? ORDER BY position LIMIT 1', digest)[0];
}
