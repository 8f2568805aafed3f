import type { PayloadRef } from '#core';
import { queryBuilder, type Json } from '#store';

export const SCHEMA = `
  CREATE TABLE log (
    position INTEGER PRIMARY KEY, stream TEXT NOT NULL, revision INTEGER NOT NULL, type TEXT NOT NULL,
    time TEXT NOT NULL, actor TEXT NOT NULL, state TEXT, run_id TEXT, of_run TEXT, data TEXT NOT NULL, note TEXT
  );
  CREATE INDEX log_by_state ON log (state);
  CREATE INDEX log_by_run ON log (of_run) WHERE of_run IS NOT NULL;
`;

export interface LogRow {
  position: number;
  stream: string;
  revision: number;
  type: string;
  time: string;
  actor: string;
  state: string | null;
  run_id: string | null;
  /** That run, or else the one whose lock or write this is. */
  of_run: string | null;
  /** JSON with exact numbers. */
  data: string;
  note: Json<PayloadRef> | null;
}

export const db = queryBuilder<{ log: LogRow }>();
