import { sql } from 'kysely';
import { tableNames } from './checkpoint.js';
import { db } from './own-tables.js';
import { setHeavy } from './partitions.js';
import type { ProjectionContext } from './projection.js';
import { queryBuilder } from './query-builder.js';

const ROWS_AT_ONCE = 500;

const anyTable = queryBuilder<Record<string, { state: string }>>();

/** Removes the partition's rows from every table that has a `state` column, but for the `kept` ones. */
export async function eraseRows(
  { tables, breathe, partition }: ProjectionContext,
  kept: readonly string[] = [],
): Promise<void> {
  const names = tableNames.where(
    sql<boolean>`EXISTS (SELECT 1 FROM pragma_table_info(sqlite_schema.name) AS columns WHERE columns.name = 'state')`,
  );
  for (const name of tables.column(names)) {
    if (kept.includes(name)) continue;
    const some = anyTable.deleteFrom(name).where('state', '=', partition).limit(ROWS_AT_ONCE);
    while (tables.run(some).changes === ROWS_AT_ONCE) await breathe();
  }
}

/** For a purged state. */
export async function eraseState(context: ProjectionContext, kept: readonly string[]): Promise<void> {
  const { tables, ledger, partition } = context;
  await eraseRows(context, kept);
  setHeavy(tables, partition, false);
  tables.run(db.updateTable('checkpoint').set({ epoch: ledger.newId() }));
}
