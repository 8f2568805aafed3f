import type { Generated, Selectable } from 'kysely';
import type { SecretEvent } from '#contract';
import type { InlineRef, PayloadRef, Recorded } from '#core';
import { queryBuilder, type Json } from '#store';
import type { SecretAllowed } from './domain/allowances.js';

export const SCHEMA = `
  CREATE TABLE secrets (
    id INTEGER PRIMARY KEY, state TEXT NOT NULL, history INTEGER NOT NULL, sealed_path TEXT NOT NULL,
    print TEXT, hash INTEGER, written_at TEXT, unreadable_run TEXT,
    write_only INTEGER NOT NULL DEFAULT 0, cleared INTEGER NOT NULL DEFAULT 0,
    unreadable INTEGER NOT NULL DEFAULT 0, undetectable INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX secrets_by_state ON secrets (state);
  CREATE INDEX secrets_by_print ON secrets (state, print);
  CREATE INDEX secrets_by_history ON secrets (history);
  CREATE TABLE secret_events (state TEXT NOT NULL, secret INTEGER NOT NULL, type TEXT NOT NULL, print TEXT, entry TEXT NOT NULL);
  CREATE INDEX secret_events_by_secret ON secret_events (secret);
  CREATE INDEX secret_events_by_state ON secret_events (state);
  CREATE TABLE run_plans (run TEXT PRIMARY KEY, state TEXT NOT NULL, position INTEGER NOT NULL, json TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX run_plans_by_state ON run_plans (state);
  CREATE TABLE purges (producer TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE allowances (state TEXT NOT NULL, id INTEGER NOT NULL, event TEXT NOT NULL, PRIMARY KEY (state, id)) WITHOUT ROWID;
`;

export interface SecretTables {
  secrets: {
    id: number;
    state: string;
    /** The object's history. */
    history: number;
    /** The path, encrypted, since it may step through the keys of a secret map. */
    sealed_path: Json<InlineRef>;
    print: string | null;
    hash: number | null;
    written_at: string | null;
    unreadable_run: string | null;
    write_only: Generated<number>;
    cleared: Generated<number>;
    unreadable: Generated<number>;
    undetectable: Generated<number>;
  };
  secret_events: {
    rowid: Generated<number>;
    state: string;
    secret: number;
    type: SecretEvent['type'];
    print: string | null;
    entry: Json<SecretEvent>;
  };
  run_plans: { run: string; state: string; position: number; json: Json<PayloadRef> };
  /** Each purged state's last purge. */
  purges: { producer: string; position: number };
  /** Those that stand. */
  allowances: { state: string; id: number; event: Json<Recorded<SecretAllowed>> };
}

export type SecretRow = Selectable<SecretTables['secrets']>;

export const db = queryBuilder<SecretTables>();
