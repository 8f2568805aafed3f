import type { PayloadRef } from '#core';
import { queryBuilder, type Json } from '#store';

export const SCHEMA = `
  CREATE TABLE violations (
    id INTEGER PRIMARY KEY, state TEXT NOT NULL, check_id TEXT NOT NULL, address TEXT NOT NULL, fingerprint TEXT NOT NULL,
    found_in INTEGER NOT NULL, found_at TEXT NOT NULL, found_exactly INTEGER NOT NULL, ended_in INTEGER, ended_exactly INTEGER
  );
  CREATE INDEX violations_by_state ON violations (state, check_id, ended_in, address, fingerprint);
  CREATE TABLE check_progress (
    state TEXT NOT NULL, check_id TEXT NOT NULL, version INTEGER NOT NULL, failed_in INTEGER, failure TEXT,
    PRIMARY KEY (state, check_id)
  ) WITHOUT ROWID;
`;

export interface ViolationRow {
  id: number;
  state: string;
  check_id: string;
  /** The last that it had; empty if it has none. */
  address: string;
  fingerprint: string;
  found_in: number;
  /** Its address in that version. */
  found_at: string;
  found_exactly: number;
  ended_in: number | null;
  ended_exactly: number | null;
}

export interface ProgressRow {
  state: string;
  check_id: string;
  /** The last that the check was tried on. */
  version: number;
  /** The last on which it could not run, and why. */
  failed_in: number | null;
  failure: Json<PayloadRef> | null;
}

export const db = queryBuilder<{ violations: ViolationRow; check_progress: ProgressRow }>();
