import type { PayloadRef } from '#core';
import { queryBuilder, type Json } from '#store';
import type { Orphan } from '#terraform';

export const SCHEMA = `
  CREATE TABLE links (
    state TEXT NOT NULL, address TEXT NOT NULL, source TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER, via TEXT
  );
  CREATE INDEX links_by_consumer ON links (state, address);
  CREATE INDEX links_by_source ON links (source);
  CREATE TABLE planned_replacements (
    state TEXT NOT NULL, address TEXT NOT NULL, run TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (state, address)
  ) WITHOUT ROWID;
  CREATE TABLE orphans (state TEXT NOT NULL, address TEXT NOT NULL, orphan TEXT NOT NULL, UNIQUE (state, address));
  CREATE TABLE orphan_plans (
    state TEXT PRIMARY KEY, run TEXT NOT NULL, time TEXT NOT NULL, targeted INTEGER NOT NULL,
    version INTEGER NOT NULL, last_run TEXT NOT NULL
  ) WITHOUT ROWID;
`;

interface GraphTables {
  /** Each link, with the versions of its consumer that have it: from `since`, and before `until`. */
  links: {
    state: string;
    address: string;
    source: string;
    since: number;
    until: number | null;
    via: 'terragrunt' | null;
  };
  /** For each object, the latest recorded plan that replaced it. */
  planned_replacements: { state: string; address: string; run: string; plan: Json<PayloadRef> };
  orphans: { state: string; address: string; orphan: Json<Orphan> };
  /** The plan that the orphans are from. `version` is the newest that it still accounts for. */
  orphan_plans: {
    state: string;
    run: string;
    time: string;
    targeted: number;
    version: number;
    last_run: string;
  };
}

export const db = queryBuilder<GraphTables>();
