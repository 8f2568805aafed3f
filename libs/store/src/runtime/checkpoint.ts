import { LOG_START, type EventStore, type StoredRecord } from '../log/port.js';
import { recordAt } from '../log/scan.js';
import { db, RUNTIME_SCHEMA, type CheckpointRow } from './own-tables.js';
import type { Projection } from './projection.js';
import { precompiled } from './query-builder.js';
import type { Tables } from './tables.js';

export const tableNames = db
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

export function indexedPosition(tables: Tables): number {
  return readCheckpoint(tables)?.position ?? Number(LOG_START);
}

export function saveCheckpoint(tables: Tables, last: StoredRecord | undefined): void {
  if (!last) return;
  const { position, stream, revision, id } = last;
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
