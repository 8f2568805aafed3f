import { LOG_START, recordAt, type EventStore, type Position, type StoredRecord } from '#store';
import type { Projection } from './projection.js';
import type { Sql } from './sql.js';

const SCHEMA = `
  CREATE TABLE checkpoint (
    epoch TEXT NOT NULL, position INTEGER NOT NULL, stream TEXT, revision INTEGER, event_id TEXT
  );
  CREATE TABLE damage (state TEXT, stream TEXT NOT NULL, revision INTEGER NOT NULL, message TEXT NOT NULL);
`;

export interface Checkpoint {
  /** Changes when the read models are rebuilt or a state is purged, which outdates anything cached from them. */
  readonly epoch: string;
  readonly position: Position;
  readonly stream: string | null;
  readonly revision: number | null;
  readonly eventId: string | null;
}

export function readCheckpoint(sql: Sql): Checkpoint | undefined {
  if (!sql.get(`SELECT 1 FROM sqlite_schema WHERE name = 'checkpoint'`)) return undefined;
  const row = sql.get<Omit<Checkpoint, 'position'> & { position: number }>(
    'SELECT epoch, position, stream, revision, event_id AS eventId FROM checkpoint',
  );
  return row && { ...row, position: BigInt(row.position) };
}

export function saveCheckpoint(sql: Sql, { position, stream, revision, id }: StoredRecord): void {
  sql.run(
    'UPDATE checkpoint SET position = ?, stream = ?, revision = ?, event_id = ?',
    position,
    stream,
    revision,
    id,
  );
}

/** False after the store was replaced or restored from a backup: its positions then mean something else. */
export async function belongsTo(store: EventStore, checkpoint: Checkpoint | undefined): Promise<boolean> {
  if (!checkpoint) return false;
  if (checkpoint.stream === null) return true;
  const record = await recordAt(store, checkpoint.stream, checkpoint.revision ?? 0);
  return record?.id === checkpoint.eventId && record.position === checkpoint.position;
}

/** Replaces every table with an empty one. */
export function resetTables(sql: Sql, projections: readonly Projection[], epoch: string): void {
  const tables = sql.column<string>(
    `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'`,
  );
  for (const table of tables) sql.database.exec(`DROP TABLE "${table}"`);
  for (const schema of [SCHEMA, ...projections.map((projection) => projection.schema)])
    sql.database.exec(schema);
  sql.run('INSERT INTO checkpoint (epoch, position) VALUES (?, ?)', epoch, LOG_START);
}
