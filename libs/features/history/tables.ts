import { queryBuilder } from '#store';
import type { Revision } from './revision.js';

export const SCHEMA = `
  CREATE TABLE revisions (
    id INTEGER PRIMARY KEY, history INTEGER NOT NULL, previous INTEGER,
    state TEXT NOT NULL, version INTEGER NOT NULL, position INTEGER NOT NULL, action TEXT NOT NULL,
    address TEXT NOT NULL, deposed TEXT NOT NULL, tainted INTEGER NOT NULL, provider TEXT NOT NULL,
    format INTEGER NOT NULL, key TEXT NOT NULL, location BLOB
  );
  CREATE INDEX revisions_by_address ON revisions (state, address, deposed);
  CREATE INDEX revisions_by_version ON revisions (state, version);
  CREATE INDEX revisions_by_history ON revisions (history);
  CREATE INDEX tainted_revisions ON revisions (state) WHERE tainted;
  CREATE TABLE value_index (hash INTEGER NOT NULL, history INTEGER NOT NULL, PRIMARY KEY (hash, history)) WITHOUT ROWID;
`;

interface HistoryTables {
  revisions: Revision;
  /** Which objects ever held a value. A hit is only a candidate, so hashes can be short. */
  value_index: { hash: number; history: number };
}

export const db = queryBuilder<HistoryTables>();
