import { queryBuilder } from './query-builder.js';

/** What the runtime itself keeps among the read models. */
export const RUNTIME_SCHEMA = `
  CREATE TABLE checkpoint (
    epoch TEXT NOT NULL, position INTEGER NOT NULL, stream TEXT, revision INTEGER, event_id TEXT
  );
  CREATE TABLE damage (state TEXT, stream TEXT NOT NULL, revision INTEGER NOT NULL, message TEXT NOT NULL);
  CREATE TABLE streams (stream TEXT PRIMARY KEY, state TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX streams_by_state ON streams (state);
`;

export interface CheckpointRow {
  /** Changes when the read models are rebuilt or a state is purged, which outdates anything cached from them. */
  epoch: string;
  position: number;
  stream: string | null;
  revision: number | null;
  event_id: string | null;
}

interface RuntimeTables {
  checkpoint: CheckpointRow;
  damage: { state: string | null; stream: string; revision: number; message: string };
  /** Which state each stream concerns. */
  streams: { stream: string; state: string };
  sqlite_schema: { type: string; name: string };
}

export const db = queryBuilder<RuntimeTables>();
