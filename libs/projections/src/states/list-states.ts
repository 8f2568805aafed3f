import type { LockSummary, Page, StateSummary } from '#contract';
import { didYouMean, jsonNumber, LedgerError, requireScope, type Principal } from '#core';
import { IMPORT_OPERATION, type HeldLock, type StateHead } from '#domain';
import type { Sql } from '../engine/sql.js';
import { mapPage, pageOf, type Paging } from '../paging.js';
import type { ReadModels, StateRequest } from '../read-models.js';

interface StateRow {
  readonly state: string;
  readonly head: string;
  readonly time: string | null;
  readonly objects: number | null;
  readonly lock_commit: string | null;
}

/** A column for a query on `states`. */
export const LOCK_COMMIT = `(SELECT facts ->> '$.git.commit' FROM runs WHERE id = states.head ->> '$.lock.runId') AS lock_commit`;

const STATES = `
  SELECT states.state, head, time, objects, ${LOCK_COMMIT}
  FROM states
  LEFT JOIN versions ON versions.state = states.state AND version = head ->> '$.latest.version'`;

/** The engine's names for its commands, as people say them. */
export function operationName(operation: string): string {
  if (operation === IMPORT_OPERATION) return 'import';
  return operation.startsWith('OperationType')
    ? operation.replace('OperationType', '').toLowerCase()
    : operation;
}

export function lockSummary(lock: HeldLock, commit: string | null): LockSummary {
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
  const { latest, lock, doubts, deleted = false } = JSON.parse(row.head) as Partial<StateHead>;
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

/** Without `all`, leaves out states that are deleted or were never written, unless they are locked or began with doubts. */
export async function listStates(
  models: ReadModels,
  caller: Principal,
  query: Paging & { readonly all?: boolean },
): Promise<Page<StateSummary>> {
  const rows = (await models.current()).all<StateRow>(
    `${STATES}
     WHERE states.state > @cursor AND in_scope(@scope, states.state)
       AND (@all OR head -> '$.lock' IS NOT NULL OR
         (coalesce(version, head -> '$.doubts') IS NOT NULL AND head -> '$.deleted' IS NULL))
     ORDER BY states.state LIMIT @limit`,
    {
      cursor: query.cursor ?? '',
      scope: caller.scope,
      all: Number(query.all ?? false),
      limit: query.limit + 1,
    },
  );
  return mapPage(
    pageOf(rows, query, (row) => row.state),
    summaryOf,
  );
}

/** A state that a query names as a filter. The server's guard checks only the one in a route's path. */
export function stateFilter(caller: Principal, text: string | undefined): string | undefined {
  const state = text?.normalize('NFC');
  if (state !== undefined) requireScope(caller, state);
  return state;
}

export function requireState(sql: Sql, { caller, state }: StateRequest): StateSummary {
  const row = sql.get<StateRow>(`${STATES} WHERE states.state = ?`, state);
  if (row) return summaryOf(row);
  const names = sql.column<string>('SELECT state FROM states WHERE in_scope(?, state)', caller.scope);
  throw new LedgerError('not-found', 'unknown_state', `There is no state named ${state}.`, {
    remedy: didYouMean(state, names, 'List the states with: tfledger states'),
  });
}

/** The up-to-date tables, for a query about a state that must exist. */
export async function tablesFor(models: ReadModels, request: StateRequest): Promise<Sql> {
  const sql = await models.current();
  requireState(sql, request);
  return sql;
}
