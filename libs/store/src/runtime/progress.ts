import { sql, type Insertable } from 'kysely';
import { LedgerError } from '#core';
import { db, type Failure, type RuntimeTables } from './own-tables.js';
import { isState, type Partitions } from './partitions.js';
import { fromJson, precompiled } from './query-builder.js';
import type { Tables } from './tables.js';

/** The consumer that keeps the tables. The others are reactors. */
export const PROJECTIONS = 'projections';

/** How far one consumer has got in one partition. */
export interface Progress {
  readonly position: number;
  readonly claim: string | null;
  readonly claimed_at: number | null;
}

type Key = Pick<RuntimeTables['progress'], 'partition' | 'consumer'>;

const rowOf = precompiled(({ partition, consumer }: Key) =>
  db
    .selectFrom('progress')
    .select(['position', 'claim', 'claimed_at'])
    .where('partition', '=', partition)
    .where('consumer', '=', consumer),
);

export function progressOf(tables: Tables, partition: string, consumer = PROJECTIONS): Progress {
  return tables.get(rowOf({ partition, consumer })) ?? { position: 0, claim: null, claimed_at: null };
}

/** How far each partition is projected. */
export function projectedPositions(tables: Tables): Map<string, number> {
  const rows = db
    .selectFrom('progress')
    .select(['partition', 'position'])
    .where('consumer', '=', PROJECTIONS);
  return new Map(tables.all(rows).map(({ partition, position }) => [partition, position]));
}

export function saveProgress(tables: Tables, row: Insertable<RuntimeTables['progress']>): void {
  const { partition, consumer, ...changes } = row;
  tables.run(
    db
      .insertInto('progress')
      .values(row)
      .onConflict((conflict) => conflict.doUpdateSet(changes)),
  );
}

/** A partition that cannot be read as it is. */
export interface Unready {
  readonly name: string;
  readonly heavy: boolean;
  readonly failure?: Failure;
}

/**
 * Those of the partitions that lack an event up to the horizon, are in the middle of one, or are set aside.
 * A purge counts even beyond the horizon, as it has already taken the key of the events before it.
 */
export function unready(tables: Tables, consumer: string, which: Partitions, horizon: number): Unready[] {
  const hasMessages = consumer === PROJECTIONS ? sql`name IN (SELECT partition FROM messages)` : sql`FALSE`;
  const rows = db
    .selectFrom('partitions')
    .leftJoin('progress', (join) => join.onRef('partition', '=', 'name').on('consumer', '=', consumer))
    .select(['name', 'heavy', 'failure'])
    .where(
      sql<boolean>`(coalesce(position, 0) < max(min(last, ${horizon}), erased_at)
        OR claim IS NOT NULL OR failure IS NOT NULL OR ${hasMessages})`,
    )
    // Second, as a scope costs a call for each row.
    .where(which);
  return tables.all(rows.orderBy('last')).map(({ name, heavy, failure }) => ({
    name,
    heavy: heavy === 1,
    failure: failure ? fromJson(failure) : undefined,
  }));
}

/** The states that may have rows. */
export function begunStates(tables: Tables): string[] {
  const begun = db.selectFrom('progress').select('partition').where('consumer', '=', PROJECTIONS);
  return tables.column(begun).filter(isState);
}

export const SET_ASIDE: Partitions = sql`name IN (SELECT partition FROM progress WHERE failure IS NOT NULL)`;

/** The partitions whose projections or reactors have failed. */
export function setAsidePartitions(tables: Tables): Map<string, Failure> {
  const rows = tables.all(
    db.selectFrom('progress').select(['partition', 'failure']).where('failure', 'is not', null),
  );
  return new Map(rows.flatMap(({ partition, failure }) => (failure ? [[partition, fromJson(failure)]] : [])));
}

/** Has what failed tried again, in one partition or in all. Returns the consumers that had failed. */
export function clearFailures(tables: Tables, partition?: string): string[] {
  return tables.column(
    db
      .updateTable('progress')
      .set({ failure: null })
      .where('failure', 'is not', null)
      .where((row) => row.and({ partition }))
      .returning('consumer'),
  );
}

export function stateSetAside(state: string, { reason }: Failure): LedgerError {
  return new LedgerError('internal', 'state_set_aside', `${state} is set aside on this server. ${reason}`, {
    remedy: `Its history is kept, and plain engine commands still work. See the server's log, then try again with: tfledger rebuild --state ${state}`,
  });
}
