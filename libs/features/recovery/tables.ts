import type { Recorded } from '#core';
import type { RecoveryReported } from '#features/states';
import { queryBuilder, type Json } from '#store';

export const SCHEMA = `
  CREATE TABLE recoveries (position INTEGER PRIMARY KEY, state TEXT NOT NULL, run TEXT NOT NULL, event TEXT NOT NULL);
  CREATE INDEX recoveries_by_state ON recoveries (state);
  CREATE INDEX recoveries_by_run ON recoveries (run);
`;

interface RecoveryTables {
  recoveries: { position: number; state: string; run: string; event: Json<Recorded<RecoveryReported>> };
}

export const db = queryBuilder<RecoveryTables>();
