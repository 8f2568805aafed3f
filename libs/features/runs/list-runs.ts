import { sql, type InferResult } from 'kysely';
import { cursorNumber, mapPage, pageOf, type Paging } from '#bus';
import type { Page, RunStatus, RunSummary, ScopeRunsQuery, UnrecoveredRun } from '#contract';
import { EVERY_STATE, LedgerError, requireScope } from '#core';
import { ambiguousRun, MIN_RUN_PREFIX_LENGTH } from '#features/audit';
import { projectedHead, versionsOfRun } from '#features/states';
import type { Reader, StateReader } from '#redaction';
import { fromJson, isAmong, reachedBy, withinScope, type Tables } from '#store';
import { isUnsettled, runStatus } from './domain/head.js';
import { effectsInWords } from './effects.js';
import { runsOf, unknownRun, type LoadedRun } from './run-streams.js';
import { db } from './tables.js';
import { durationMs } from './timing.js';

const MAX_UNSETTLED_RUNS = 100;

const runs = db
  .selectFrom('runs')
  .selectAll()
  .select((row) =>
    row
      .exists(
        row
          .selectFrom('run_locks')
          .select('run')
          .whereRef('run_locks.state', '=', 'runs.state')
          .whereRef('run', '=', 'id'),
      )
      .as('holds_lock'),
  );

type RunRow = InferResult<typeof runs>[number];

function plainStatus(row: RunRow): RunStatus {
  if (row.ended_at === null) return 'running';
  return row.forced ? 'interrupted' : 'finished';
}

function hasMovedOn(tables: Tables, { state, plan_version: planned }: RunRow): boolean {
  const { deleted, latest } = projectedHead(tables, state) ?? {};
  return planned !== null && planned !== (deleted ? 0 : (latest?.version ?? 0));
}

function summaryOf({ tables, now }: Reader, row: RunRow): RunSummary {
  const head = row.head === null ? undefined : fromJson(row.head);
  const status = head ? runStatus(head, now) : plainStatus(row);
  const holdsLock = Boolean(row.holds_lock);
  const lastSeenAt = head?.lastSeenAt ?? row.ended_at ?? row.started_at;
  const versions = versionsOfRun(tables, row.id);
  const effects = row.effects === null ? undefined : fromJson(row.effects);
  const { planner, approver, approvers, approvedIn, overridden, applier, git, appliedFrom } = fromJson(
    row.provenance,
  );
  const saying = (yes: boolean): string[] =>
    (head?.verdicts ?? []).filter(({ approves }) => approves === yes).map(({ actor }) => actor);
  // Nothing tells when a plain command died, only when its lock was forced.
  const isTimed = status !== 'running' && !row.forced;
  return {
    id: row.id,
    state: row.state,
    status,
    stale: (status === 'planned' && hasMovedOn(tables, row)) || undefined,
    command: row.command,
    recorded: head !== undefined,
    actor: row.actor,
    ...{ planner, approver, approvers, approvedIn, overridden, applier },
    verdicts: head?.verdicts && { approved: saying(true), rejected: saying(false) },
    startedAt: row.started_at,
    lastSeenAt,
    endedAt: row.ended_at ?? undefined,
    durationMs: isTimed ? durationMs(fromJson(row.timing), row.started_at, lastSeenAt) : undefined,
    needsRecovery: head !== undefined && status !== 'running' && (holdsLock || isUnsettled(head)),
    holdsLock,
    versions,
    changes: row.changes === null ? undefined : fromJson(row.changes),
    effects: effects && {
      ...effects,
      text: effectsInWords(effects, { status, command: row.command, versions }),
    },
    ...{ git, appliedFrom },
    ...fromJson(row.facts),
  };
}

function summaries(reader: Reader, query: typeof runs): RunSummary[] {
  return reader.tables.all(query).map((row) => summaryOf(reader, row));
}

export function runSummary(reader: Reader, id: string): RunSummary | undefined {
  return summaries(reader, runs.where('id', '=', id))[0];
}

function pageOfRuns(reader: Reader, chosen: typeof runs, paging: Paging): Page<RunSummary> {
  const before = cursorNumber(paging) || Number.MAX_SAFE_INTEGER;
  const rows = reader.tables.all(
    chosen
      .where('position', '<', before)
      .orderBy('position', 'desc')
      .limit(paging.limit + 1),
  );
  return mapPage(
    pageOf(rows, paging, (row) => row.position),
    (row) => summaryOf(reader, row),
  );
}

export function listRuns(reader: StateReader, paging: Paging): Page<RunSummary> {
  return pageOfRuns(reader, runs.where('state', '=', reader.state), paging);
}

export function listRunsInScope(reader: Reader, query: ScopeRunsQuery & Paging): Page<RunSummary> {
  const { caller, unread, horizon } = reader;
  const chosen = runs
    .where(reachedBy(caller))
    .where(withinScope(query.scope ?? EVERY_STATE))
    .where((row) => row.not(isAmong('state', [...unread])))
    // Further on, one state may have rows where another has none yet, and a cursor would pass those.
    .where('position', '<=', horizon);
  return pageOfRuns(reader, chosen, query);
}

/** The end of the chain of resumes that begins at a run. One that was refused applied nothing, and does not count. */
export function lastResume(reader: Reader, { id, state }: RunSummary): RunSummary | undefined {
  const resumes = runs
    .where('state', '=', state)
    .where('position', '>', db.selectFrom('runs').select('position').where('id', '=', id))
    .where(sql`facts ->> '$.resumes'`, 'is not', null)
    .orderBy('position');
  let last: RunSummary | undefined;
  for (const run of summaries(reader, resumes))
    if (run.applier && run.resumes === (last?.id ?? id)) last = run;
  return last;
}

/** The newest apply or destroy. */
export function lastApplyRun(reader: StateReader): RunSummary | undefined {
  return summaries(
    reader,
    runs
      .where('state', '=', reader.state)
      .where('command', 'in', ['apply', 'destroy'])
      .orderBy('position', 'desc')
      .limit(1),
  )[0];
}

/** Takes a run's id, or enough of its start. A run outside the caller's scope does not exist for them. */
export function findRun(reader: Reader, id: string): RunSummary {
  const prefix = id.trim().toLowerCase();
  const [run, another] = summaries(
    reader,
    runs
      .where((row) => row.between('id', prefix, `${prefix}z`))
      .where(reachedBy(reader.caller))
      .limit(2),
  );
  if (!run || prefix.length < MIN_RUN_PREFIX_LENGTH) throw unknownRun(id);
  if (another) throw ambiguousRun(prefix);
  // Only now is the state known on which the operation's permission is needed.
  requireScope(reader.caller, run.state);
  return run;
}

/** As `findRun`, for what only a recorded run has. */
export async function findRecordedRun(reader: Reader, id: string): Promise<LoadedRun> {
  const run = findRun(reader, id);
  if (run.recorded) return reader.inspect((ledger) => runsOf(ledger).load(run.id));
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

/** The oldest of those with results that no version may hold, live ones too. */
export function unsettledRuns(reader: StateReader): RunSummary[] {
  const isUnsettledRow = sql<boolean>`head ->> '$.mutatedAt' > head ->> '$.settledAt'`;
  return summaries(
    reader,
    runs
      .where('state', '=', reader.state)
      .where(isUnsettledRow)
      .orderBy('position')
      .limit(MAX_UNSETTLED_RUNS),
  );
}

/** Oldest first. A live run that holds the lock is left out, because the lock already protects it. */
export function listUnrecoveredRuns(reader: StateReader): UnrecoveredRun[] {
  return unsettledRuns(reader)
    .filter((run) => run.needsRecovery || !run.holdsLock)
    .map(({ id, status, actor, startedAt, lastSeenAt }) => ({
      id,
      running: status === 'running',
      actor,
      startedAt,
      lastSeenAt,
    }));
}
