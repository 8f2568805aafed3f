import type { Generated } from 'kysely';
import type { InlineRef } from '#core';
import { queryBuilder, type Json } from '#store';

export const SCHEMA = `
  CREATE TABLE secret_prints (state TEXT NOT NULL, print TEXT NOT NULL, PRIMARY KEY (state, print)) WITHOUT ROWID;
  CREATE TABLE secret_batches (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, sealed TEXT NOT NULL);
  CREATE INDEX secret_batches_by_state ON secret_batches (state);
  CREATE TABLE secret_sources (state TEXT NOT NULL, producer TEXT NOT NULL, PRIMARY KEY (state, producer)) WITHOUT ROWID;
`;

interface KnownSecretTables {
  secret_prints: { state: string; print: string };
  secret_batches: { id: Generated<number>; state: string; sealed: Json<InlineRef> };
  /** The states whose outputs a state reads. */
  secret_sources: { state: string; producer: string };
}

export const db = queryBuilder<KnownSecretTables>();
