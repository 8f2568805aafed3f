import { sql, type AliasedExpression, type Expression } from 'kysely';
import { didYouMean, EVERY_STATE, LedgerError, type Principal } from '#core';
import { db } from './own-tables.js';
import { isAmong, precompiled } from './query-builder.js';
import { reachedBy, withinScope, type Tables } from './tables.js';

/**
 * A condition on a partition's `name`. A partition is all the events of one state, or else of one category of
 * streams that concern none. Each is projected in its own order, and at its own pace.
 */
export type Partitions = Expression<boolean>;

/** No state's name has this character. */
const STATELESS = '*';

export const partitionOfCategory = (category: string): string => STATELESS + category;
export const isState = (partition: string): boolean => !partition.startsWith(STATELESS);

export const ALL_PARTITIONS: Partitions = sql`TRUE`;
export const ALL_STATES: Partitions = sql`substr(name, 1, 1) <> ${sql.lit(STATELESS)}`;

export function partitionsNamed(...names: string[]): Partitions {
  return isAmong('name', names);
}

/** Those of the caller's states that match `scope`, and what concerns none. */
export function partitionsInScope(caller: Principal, scope: string = EVERY_STATE): Partitions {
  return sql`(NOT ${ALL_STATES} OR ${reachedBy(caller, 'name')} AND ${withinScope(scope, 'name')})`;
}

/** For a subquery: the partitions of the streams whose names begin so. */
export function partitionsOfStreams(prefix: string): Expression<{ partition: string }> {
  return db
    .selectFrom('streams')
    .select('partition')
    .where((row) => row.between('stream', prefix, `${prefix}z`));
}

/** For a join. */
export const ALIASES: AliasedExpression<{ alias: string; partition: string }, 'aliases'> = db
  .selectFrom('aliases')
  .select(['alias', 'partition'])
  .as('aliases');

/** In the order in which they got it. */
export function partitionsWithAlias(tables: Tables, alias: string): string[] {
  return tables.column(
    db.selectFrom('aliases').select('partition').where('alias', '=', alias).orderBy('position'),
  );
}

/** Those of the partitions' aliases that begin so. */
export function aliasesOf(tables: Tables, partitions: readonly string[], prefix: string): string[] {
  const ofKind = db.selectFrom('aliases').where((row) => row.between('alias', prefix, `${prefix}\u{10ffff}`));
  return tables.column(ofKind.select('alias').where(isAmong('partition', partitions)));
}

export function listPartitions(tables: Tables, which: Partitions): string[] {
  return tables.column(db.selectFrom('partitions').select('name').where(which).orderBy('number'));
}

const rowOf = precompiled(({ name }: { name: string }) =>
  db.selectFrom('partitions').selectAll().where('name', '=', name),
);

export interface Partition {
  readonly number: number;
  readonly name: string;
  readonly last: number;
  readonly erased_at: number;
  readonly heavy: number;
}

export function findPartition(tables: Tables, name: string): Partition | undefined {
  return tables.get(rowOf({ name }));
}

export function setHeavy(tables: Tables, name: string, heavy: boolean): void {
  tables.run(
    db
      .updateTable('partitions')
      .set({ heavy: Number(heavy) })
      .where('name', '=', name),
  );
}

export function isAnyHeavy(tables: Tables, which: Partitions): boolean {
  return Boolean(tables.get(db.selectFrom('partitions').select('name').where('heavy', '=', 1).where(which)));
}

/** Whether any event has concerned the state. */
export function isKnownState(tables: Tables, state: string): boolean {
  return isState(state) && findPartition(tables, state) !== undefined;
}

export function requireKnownState(tables: Tables, caller: Principal, state: string): void {
  if (isKnownState(tables, state)) return;
  const names = listPartitions(tables, partitionsInScope(caller)).filter(isState).sort();
  throw new LedgerError('not-found', 'unknown_state', `There is no state named ${state}.`, {
    remedy: didYouMean(state, names, 'List the states with: tfledger states'),
  });
}
