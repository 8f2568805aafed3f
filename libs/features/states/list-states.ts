import { sql, type Expression, type InferResult } from 'kysely';
import { mapPage, pageOf, type Paging } from '#bus';
import type { LockSummary, Page, StateLock, StateSummary } from '#contract';
import { hasCode, jsonNumber } from '#core';
import type { Reader, StateReader } from '#redaction';
import { fromJson, isAmong, reachedBy, setAsidePartitions, toJson, type Tables } from '#store';
import { operationName } from './domain/events.js';
import type { HeldLock, StateHead } from './domain/head.js';
import { stateHead } from './state-streams.js';
import { db } from './tables.js';

const withNewestVersion = db
  .selectFrom('states')
  .leftJoin('versions', (join) =>
    join
      .onRef('versions.state', '=', 'states.state')
      .on('version', '=', sql<number>`head ->> '$.latest.version'`),
  )
  .select(['states.state', 'head', 'lock_commit', 'time', 'objects']);

type ListedRow = InferResult<typeof withNewestVersion>[number] & { setAside?: StateSummary['setAside'] };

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

function summaryOf(row: ListedRow): StateSummary {
  const { latest, lock, doubts, mirror, migratedFrom, workspace, deleted = false } = fromJson(row.head);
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
    mirror: mirror && { location: mirror.location, checkedAt: mirror.checkedAt },
    migratedFrom,
    workspace,
    setAside: row.setAside,
  };
}

const IS_LOCKED = sql<boolean>`head -> '$.lock' IS NOT NULL`;
const IS_IN_USE = sql<boolean>`(${IS_LOCKED} OR head -> '$.workspace' IS NOT NULL OR (has_runs OR coalesce(version, head -> '$.doubts') IS NOT NULL) AND head -> '$.deleted' IS NULL)`;

/** Which states a list has: by their rows or, where those cannot be trusted, by the head of their stream. */
interface Listing {
  readonly row: Expression<boolean>;
  readonly head: (head: Partial<StateHead>) => boolean;
}

const ALL: Listing = { row: sql`TRUE`, head: () => true };
const LOCKED: Listing = { row: IS_LOCKED, head: ({ lock }) => lock !== undefined };
const IN_USE: Listing = { row: IS_IN_USE, head: ({ lock, deleted }) => lock !== undefined || !deleted };

/** SQLite's order. */
const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

async function rowSetAside(reader: Reader, state: string): Promise<ListedRow> {
  const head = await reader
    .inspect((ledger) => stateHead(ledger, state))
    .catch((error: unknown) => {
      if (hasCode(error, 'event_damaged', 'event_too_new')) return {};
      throw error;
    });
  const setAside = setAsidePartitions(reader.tables).get(state);
  return {
    state,
    head: toJson<Partial<StateHead>>(head),
    lock_commit: null,
    time: null,
    objects: null,
    setAside,
  };
}

async function rowsSetAside(
  reader: Reader,
  { cursor = '', limit }: Paging,
  listing: Listing,
): Promise<ListedRow[]> {
  const rows: ListedRow[] = [];
  for (const state of [...reader.unread].filter((name) => byBytes(name, cursor) > 0).sort(byBytes)) {
    const row = await rowSetAside(reader, state);
    if (listing.head(fromJson(row.head)) && rows.push(row) > limit) break;
  }
  return rows;
}

async function pageOfStates(reader: Reader, paging: Paging, listing: Listing): Promise<Page<ListedRow>> {
  const { tables, caller, unread } = reader;
  const rows: ListedRow[] = tables.all(
    withNewestVersion
      .where('states.state', '>', paging.cursor ?? '')
      .where(reachedBy(caller, 'states.state'))
      .where((row) => row.not(isAmong('states.state', [...unread])))
      .where(listing.row)
      .orderBy('states.state')
      .limit(paging.limit + 1),
  );
  // A state whose reactor failed has good rows, and is marked all the same.
  const failures = setAsidePartitions(tables);
  for (const row of rows) row.setAside = failures.get(row.state);
  const setAside = await rowsSetAside(reader, paging, listing);
  const all = setAside.length === 0 ? rows : [...rows, ...setAside].sort((a, b) => byBytes(a.state, b.state));
  return pageOf(all, paging, (row) => row.state);
}

/** Without `all`, leaves out states that are deleted or have no version, run or doubt, unless they are locked or a workspace. */
export async function listStates(
  reader: Reader,
  query: Paging & { readonly all?: boolean },
): Promise<Page<StateSummary>> {
  return mapPage(await pageOfStates(reader, query, query.all ? ALL : IN_USE), summaryOf);
}

export async function stateSummary(reader: StateReader): Promise<StateSummary> {
  const { tables, state, unread } = reader;
  if (unread.has(state)) return summaryOf(await rowSetAside(reader, state));
  const row = tables.get(withNewestVersion.where('states.state', '=', state));
  if (!row) throw new Error('A known state has no row');
  return summaryOf(row);
}

export async function listLocks(
  reader: Reader,
  query: Paging & { readonly state?: string },
): Promise<Page<StateLock>> {
  const row =
    query.state === undefined ? IS_LOCKED : sql<boolean>`${IS_LOCKED} AND states.state = ${query.state}`;
  const { items, nextCursor } = await pageOfStates(reader, query, { ...LOCKED, row });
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
