import { getOrAdd } from '#core';
import { SqlEngine } from '#sql';
import type { Ledger } from '#store';
import { TableCache } from './table-cache.js';
import { TABLES } from './tables/all.js';

const QUERY_WAIT_MS = 15_000;
const CHECK_WAIT_MS = 120_000;

/** A check's rows are held whole, and each is a violation to store. */
const MAX_CHECK_ROWS = 20_000;

export interface Sql {
  readonly cache: TableCache;
  readonly queries: SqlEngine;
  /** Apart from the other, so that nobody's query can hold up an apply. */
  readonly checks: SqlEngine;
}

const byLedger = new WeakMap<Ledger, Sql>();

/** One for each ledger. No process starts before a statement needs it. */
export function sqlOf(ledger: Ledger): Sql {
  return getOrAdd(byLedger, ledger, () => {
    const settings = {
      ...ledger.limits.query,
      tables: TABLES.map(({ name, storedIn, definition, groupIndex }) => ({
        name,
        storedIn,
        definition,
        groupIndex,
      })),
      vocabulary: new Map(TABLES.map(({ name, columns }) => [name, columns.map((column) => column.name)])),
    };
    return {
      cache: new TableCache(),
      queries: new SqlEngine({ ...settings, maxWaitMs: QUERY_WAIT_MS }),
      checks: new SqlEngine({ ...settings, maxWaitMs: CHECK_WAIT_MS, rows: MAX_CHECK_ROWS }),
    };
  });
}

/** Drops the redacted copies in memory. No answer depends on it: a purge changes every stamp. */
export function forgetTables(ledger: Ledger): void {
  const sql = byLedger.get(ledger);
  sql?.cache.clear();
  sql?.queries.forget();
  sql?.checks.forget();
}
