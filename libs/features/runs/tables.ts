import type { Generated } from 'kysely';
import type { RunSummary } from '#contract';
import type { ChangeCounts } from '#recording';
import { queryBuilder, type Json } from '#store';
import type { RunHead } from './domain/head.js';
import type { CountedEffects } from './effects.js';
import type { Provenance } from './provenance.js';
import type { Timing } from './timing.js';

export const SCHEMA = `
  CREATE TABLE runs (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL, actor TEXT NOT NULL,
    started_at TEXT NOT NULL, ended_at TEXT, command TEXT NOT NULL, facts TEXT NOT NULL,
    provenance TEXT NOT NULL DEFAULT '{}', timing TEXT NOT NULL DEFAULT '{"waitedMs":0}', effects TEXT,
    changes TEXT, plan_digest TEXT, plan_version INTEGER, head TEXT, forced INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX runs_by_state ON runs (state);
  CREATE INDEX runs_by_plan ON runs (plan_digest) WHERE plan_digest IS NOT NULL;
  CREATE INDEX open_runs ON runs (state) WHERE ended_at IS NULL;
  CREATE INDEX unsettled_runs ON runs (state) WHERE head ->> '$.mutatedAt' > head ->> '$.settledAt';
  CREATE TABLE run_locks (state TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID;
`;

export interface RunTables {
  runs: {
    position: number;
    id: string;
    state: string;
    actor: string;
    started_at: string;
    ended_at: string | null;
    command: string;
    facts: Json<Pick<RunSummary, 'engine' | 'ciUrl' | 'resumes'>>;
    provenance: Generated<Json<Provenance>>;
    timing: Generated<Json<Timing>>;
    /** Null for a plain engine command, and when the plan is damaged. */
    effects: Json<CountedEffects> | null;
    changes: Json<ChangeCounts> | null;
    plan_digest: string | null;
    /** The version that its plan was made from. */
    plan_version: number | null;
    /** Null for a plain engine command. */
    head: Json<RunHead> | null;
    forced: Generated<number>;
  };
  run_locks: { state: string; run: string };
}

export const db = queryBuilder<RunTables>();
