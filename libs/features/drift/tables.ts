import type { PayloadRef } from '#core';
import { queryBuilder, type Json } from '#store';
import type { FindingEnding } from './domain/events.js';
import type { DifferenceKind } from './domain/judge.js';

export const SCHEMA = `
  CREATE TABLE drift_findings (
    state TEXT NOT NULL, id INTEGER NOT NULL, history INTEGER, address TEXT NOT NULL, kind TEXT NOT NULL,
    signature TEXT NOT NULL, planned INTEGER NOT NULL, perpetual INTEGER NOT NULL, items TEXT NOT NULL,
    last_clean TEXT, first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, first_run TEXT,
    ending TEXT, ended_at TEXT, ended_version INTEGER, ended_run TEXT,
    UNIQUE (state, id)
  );
  CREATE INDEX open_findings ON drift_findings (state) WHERE ending IS NULL;
  CREATE INDEX findings_by_history ON drift_findings (history);
  CREATE TABLE drift_checks (state TEXT NOT NULL, address TEXT NOT NULL, time TEXT NOT NULL, PRIMARY KEY (state, address)) WITHOUT ROWID;
  CREATE TABLE checking_runs (run TEXT PRIMARY KEY, state TEXT NOT NULL, time TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE last_applies (state TEXT PRIMARY KEY, plan TEXT NOT NULL, unrefreshed_since INTEGER NOT NULL) WITHOUT ROWID;
`;

export interface FindingRow {
  state: string;
  id: number;
  /** The object's history, so that a finding follows it through a move. */
  history: number | null;
  address: string;
  kind: DifferenceKind;
  signature: string;
  planned: number;
  perpetual: number;
  /** The payload of the event that detected it. */
  items: Json<PayloadRef>;
  last_clean: string | null;
  first_seen: string;
  last_seen: string;
  first_run: string;
  ending: FindingEnding | null;
  ended_at: string | null;
  ended_version: number | null;
  ended_run: string | null;
}

export interface DriftTables {
  drift_findings: FindingRow;
  /** When each address was last looked at. */
  drift_checks: { state: string; address: string; time: string };
  /** When each run first looked. */
  checking_runs: { run: string; state: string; time: string };
  last_applies: { state: string; plan: Json<PayloadRef>; unrefreshed_since: number };
}

export const db = queryBuilder<DriftTables>();
