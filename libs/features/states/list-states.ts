import { sql, type Expression, type InferResult } from 'kysely';
import { mapPage, pageOf, type Paging } from '#bus';
import type { LockSummary, Page, StateLock, StateSummary } from '#contract';
import { jsonNumber } from '#core';
import type { Reader, StateReader } from '#redaction';
import { fromJson, reachedBy, type Tables } from '#store';
import { operationName } from './domain/events.js';
import type { HeldLock, StateHead } from './domain/head.js';
import { db } from './tables.js';

const withNewestVersion = db
  .selectFrom('states')
  .leftJoin('versions', (join) =>
    join
      .onRef('versions.state', '=', 'states.state')
      .on('version', '=', sql<number>`head ->> '$.latest.version'`),
  )
  .select(['states.state', 'head', 'lock_commit', 'time', 'objects']);

type StateRow = InferResult<typeof withNewestVersion>[number];

/** For a subquery in another feature. */
export const deletedStates: Expression<{ state: string }> = db
  .selectFrom('states')
  .select('state')
  .where(sql`head -> '$.deleted'`, 'is not', null);

/** Undefined for a state that no event concerns. */
export function projectedHead(tables: Tables, state: string): Partial<StateHead> | undefined {
  const row = tables.get(db.selectFrom('states').select('head').where('state', '=', state));
  return row && fromJson(row.head);
}

function lockSummary(lock: HeldLock, commit: string | null): LockSummary {
  const { id, operation, actor, who, runId, acquiredAt } = lock;
  return {
    id,
    operation: operationName(operation),
    actor,
    who,
    runId,
    acquiredAt,
    commit: commit ?? undefined,
  };
}

function summaryOf(row: StateRow): StateSummary {
  const { latest, lock, doubts, deleted = false } = fromJson(row.head);
  return {
    name: row.state,
    version: latest?.version ?? 0,
    serial: latest?.serial === undefined ? undefined : jsonNumber(latest.serial),
    lineage: latest?.lineage,
    objects: row.objects ?? undefined,
    opaque: latest?.opaque,
    updatedAt: row.time ?? undefined,
    deleted,
    lock: lock && lockSummary(lock, row.lock_commit),
    doubts: doubts?.count ?? 0,
  };
}

const IS_LOCKED = sql<boolean>`head -> '$.lock' IS NOT NULL`;
const IS_IN_USE = sql<boolean>`(${IS_LOCKED} OR (has_runs OR coalesce(version, head -> '$.doubts') IS NOT NULL) AND head -> '$.deleted' IS NULL)`;

function pageOfStates({ tables, caller }: Reader, paging: Paging, only: Expression<boolean>): Page<StateRow> {
  const rows = tables.all(
    withNewestVersion
      .where('states.state', '>', paging.cursor ?? '')
      .where(reachedBy(caller, 'states.state'))
      .where(only)
      .orderBy('states.state')
      .limit(paging.limit + 1),
  );
  return pageOf(rows, paging, (row) => row.state);
}

/** Without `all`, leaves out states that are deleted or have no version, run or doubt, unless they are locked. */
export function listStates(reader: Reader, query: Paging & { readonly all?: boolean }): Page<StateSummary> {
  return mapPage(pageOfStates(reader, query, query.all ? sql`TRUE` : IS_IN_USE), summaryOf);
}

export function stateSummary({ tables, state }: StateReader): StateSummary {
  const row = tables.get(withNewestVersion.where('states.state', '=', state));
  if (!row) throw new Error('A known state has no row');
  return summaryOf(row);
}

export async function listLocks(reader: Reader, paging: Paging): Promise<Page<StateLock>> {
  const { items, nextCursor } = pageOfStates(reader, paging, IS_LOCKED);
  const locks: StateLock[] = [];
  for (const { state, head, lock_commit } of items) {
    const { lock } = fromJson(head);
    if (!lock) continue;
    const ageSeconds = Math.max(0, Math.floor((reader.now.getTime() - Date.parse(lock.acquiredAt)) / 1000));
    locks.push({
      state,
      ...lockSummary(lock, lock_commit),
      ageSeconds,
      reason: await reader.on(state).note(lock.note),
    });
  }
  return { items: locks, nextCursor };
}
