import { sql } from 'kysely';
import { LOG_START, type EventStore, type Position, type StoredRecord } from '../log/port.js';
import { recordAt } from '../log/scan.js';
import { db, RUNTIME_SCHEMA, type CheckpointRow } from './own-tables.js';
import type { Projection, ProjectionContext } from './projection.js';
import { precompiled, queryBuilder } from './query-builder.js';
import type { Tables } from './tables.js';

const tableNames = db
  .selectFrom('sqlite_schema')
  .select('name')
  .where('type', '=', 'table')
  .where('name', 'not like', 'sqlite%');

const checkpointQuery = precompiled(() => db.selectFrom('checkpoint').selectAll());

/** Undefined in a new file, which has no tables yet. */
export function storedCheckpoint(tables: Tables): CheckpointRow | undefined {
  return tables.get(tableNames.where('name', '=', 'checkpoint')) && readCheckpoint(tables);
}

export function readCheckpoint(tables: Tables): CheckpointRow | undefined {
  return tables.get(checkpointQuery({}));
}

export function projectedPosition(tables: Tables): Position {
  return BigInt(readCheckpoint(tables)?.position ?? LOG_START);
}

export function saveCheckpoint(tables: Tables, { position, stream, revision, id }: StoredRecord): void {
  tables.run(
    db.updateTable('checkpoint').set({ position: Number(position), stream, revision, event_id: id }),
  );
}

/** False after the store was replaced or restored from a backup: its positions then mean something else. */
export async function belongsTo(store: EventStore, checkpoint: CheckpointRow | undefined): Promise<boolean> {
  if (!checkpoint) return false;
  if (checkpoint.stream === null) return true;
  const record = await recordAt(store, checkpoint.stream, checkpoint.revision ?? 0);
  return record?.id === checkpoint.event_id && Number(record.position) === checkpoint.position;
}

/** Replaces every table with an empty one. */
export function resetTables(tables: Tables, projections: readonly Projection[], epoch: string): void {
  for (const name of tables.column(tableNames)) tables.run(db.schema.dropTable(name));
  for (const schema of [RUNTIME_SCHEMA, ...projections.flatMap(({ schema }) => schema ?? [])])
    tables.database.exec(schema);
  tables.run(db.insertInto('checkpoint').values({ epoch, position: Number(LOG_START) }));
}

/** Removes a purged state's rows from every table that has a `state` column, but for the `kept` ones. */
export function eraseState(
  { tables, ledger }: ProjectionContext,
  state: string,
  kept: readonly string[],
): void {
  const names = tableNames
    .where('name', 'not in', ['streams', ...kept])
    .where(
      sql<boolean>`EXISTS (SELECT 1 FROM pragma_table_info(sqlite_schema.name) AS columns WHERE columns.name = 'state')`,
    );
  const anyTable = queryBuilder<Record<string, { state: string }>>();
  for (const name of tables.column(names)) tables.run(anyTable.deleteFrom(name).where('state', '=', state));
  tables.run(db.updateTable('checkpoint').set({ epoch: ledger.newId() }));
}
