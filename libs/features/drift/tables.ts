import type { Generated } from 'kysely';
import type { PayloadRef } from '#core';
import { queryBuilder, type Json } from '#store';
import type { FindingEnding } from './domain/events.js';
import type { DifferenceKind } from './domain/judge.js';

export const SCHEMA = `
  CREATE TABLE drift_findings (
    position INTEGER NOT NULL, state TEXT NOT NULL, id INTEGER NOT NULL, history INTEGER, address TEXT NOT NULL, kind TEXT NOT NULL,
    signature TEXT NOT NULL, planned INTEGER NOT NULL, items TEXT NOT NULL,
    last_clean TEXT, first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, first_run TEXT, absorbed_version INTEGER,
    ending TEXT, ended_at TEXT, ended_version INTEGER, ended_run TEXT, acceptance TEXT,
    UNIQUE (state, id)
  );
  CREATE INDEX findings_in_order ON drift_findings (position, id);
  CREATE INDEX open_findings ON drift_findings (state) WHERE ending IS NULL;
  CREATE INDEX findings_by_history ON drift_findings (history);
  CREATE TABLE drift_checks (state TEXT NOT NULL, address TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (state, address)) WITHOUT ROWID;
  CREATE TABLE checking_runs (run TEXT PRIMARY KEY, state TEXT NOT NULL, time TEXT NOT NULL) WITHOUT ROWID;
  CREATE INDEX checking_runs_by_state ON checking_runs (state);
  CREATE TABLE baselines (
    id INTEGER PRIMARY KEY, state TEXT NOT NULL, history INTEGER NOT NULL, address TEXT NOT NULL,
    version INTEGER NOT NULL, items TEXT NOT NULL, standing INTEGER NOT NULL
  );
  CREATE INDEX baselines_by_history ON baselines (history);
  CREATE INDEX baselines_by_state ON baselines (state);
  CREATE INDEX standing_baselines ON baselines (state) WHERE standing;
`;

export const UNSEEN_SCHEMA = `
  CREATE TABLE unrefreshed_runs (state TEXT NOT NULL, run TEXT NOT NULL, partial_from INTEGER, PRIMARY KEY (state, run)) WITHOUT ROWID;
  CREATE TABLE unfinished_changes (state TEXT NOT NULL, address TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (state, address)) WITHOUT ROWID;
`;

export interface FindingRow {
  /** Of the event that detected it. */
  position: number;
  state: string;
  id: number;
  /** The object's history, so that a finding follows it through a move. */
  history: number | null;
  address: string;
  kind: DifferenceKind;
  signature: string;
  planned: number;
  /** The payload of the event that detected it. */
  items: Json<PayloadRef>;
  last_clean: string | null;
  first_seen: string;
  last_seen: string;
  first_run: string;
  /** The version that took the change into state. */
  absorbed_version: number | null;
  ending: FindingEnding | null;
  ended_at: string | null;
  ended_version: number | null;
  ended_run: string | null;
  acceptance: Json<{ actor: string; note: PayloadRef }> | null;
}

export interface BaselineRow {
  id: number;
  state: string;
  history: number;
  /** As its item in `items` names it. */
  address: string;
  /** The state's version when it was set. */
  version: number;
  items: Json<PayloadRef>;
  /** Whether it is the object's last, and not empty. Blame needs the others. */
  standing: number;
}

export interface DriftTables {
  drift_findings: FindingRow;
  /** When each address was last looked at. */
  drift_checks: { state: string; address: string; time: string };
  /** When each run first looked. */
  checking_runs: { run: string; state: string; time: string };
  /** Their plans did not read every object, so what they wrote of one need not be what it was like. */
  unrefreshed_runs: {
    state: string;
    run: string;
    /** The version from which a partial refresh was planned. */
    partial_from: number | null;
  };
  /** When an apply that was to change each address last ended without success. */
  unfinished_changes: { state: string; address: string; time: string };
  baselines: Omit<BaselineRow, 'id'> & { id: Generated<number> };
}

export const db = queryBuilder<DriftTables>();
