import type { Generated } from 'kysely';
import type { Recorded } from '#core';
import { queryBuilder, type Json } from '#store';
import type { ObjectChange } from '#terraform';
import type { VersionEvent, WriteRejected } from './domain/events.js';
import type { StateHead } from './domain/head.js';

export const SCHEMA = `
  CREATE TABLE states (
    state TEXT PRIMARY KEY, head TEXT NOT NULL DEFAULT '{}', lock_commit TEXT, has_runs INTEGER NOT NULL DEFAULT 0
  ) WITHOUT ROWID;
  CREATE TABLE versions (
    position INTEGER PRIMARY KEY, state TEXT NOT NULL, version INTEGER NOT NULL, time TEXT NOT NULL,
    digest TEXT NOT NULL, event TEXT NOT NULL, objects INTEGER, changes TEXT, run TEXT, git_commit TEXT,
    output_changes INTEGER, deleted_at TEXT, flagged_at TEXT, UNIQUE (state, version)
  );
  CREATE INDEX flagged_versions ON versions (state, flagged_at) WHERE flagged_at IS NOT NULL;
  CREATE INDEX versions_by_digest ON versions (digest, state);
  CREATE INDEX opaque_versions ON versions (state, version) WHERE objects IS NULL;
  CREATE INDEX versions_by_run ON versions (run) WHERE run IS NOT NULL;
  CREATE TABLE rejected_writes (state TEXT NOT NULL, number INTEGER NOT NULL, event TEXT NOT NULL, UNIQUE (state, number));
`;

export interface VersionRow {
  position: number;
  state: string;
  version: number;
  time: string;
  digest: string;
  event: Json<Recorded<VersionEvent>>;
  /** Null unless the version was readable, and its objects and secrets are projected. */
  objects: number | null;
  changes: Json<Record<ObjectChange['kind'], number>> | null;
  output_changes: number | null;
  run: string | null;
  git_commit: string | null;
  /** When the state was deleted, if that was while this was its newest version. */
  deleted_at: string | null;
  /** When it was found to have no approval. */
  flagged_at: string | null;
}

interface StateTables {
  states: {
    state: string;
    head: Generated<Json<Partial<StateHead>>>;
    lock_commit: string | null;
    has_runs: Generated<number>;
  };
  versions: VersionRow;
  rejected_writes: { state: string; number: number; event: Json<Recorded<WriteRejected>> };
}

export const db = queryBuilder<StateTables>();
