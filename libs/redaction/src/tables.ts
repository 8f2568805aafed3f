import type { Generated } from 'kysely';
import type { InlineRef, PayloadRef } from '#core';
import { queryBuilder, type Json } from '#store';

export const SCHEMA = `
  CREATE TABLE value_facts (state TEXT NOT NULL, print TEXT NOT NULL, kinds INTEGER NOT NULL, PRIMARY KEY (state, print)) WITHOUT ROWID;
  CREATE TABLE secret_batches (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, sealed TEXT NOT NULL);
  CREATE INDEX secret_batches_by_state ON secret_batches (state);
  CREATE TABLE secret_sources (state TEXT NOT NULL, run TEXT NOT NULL, producer TEXT NOT NULL, PRIMARY KEY (state, run, producer)) WITHOUT ROWID;
  CREATE INDEX secret_sources_by_producer ON secret_sources (producer, run);
  CREATE TABLE allowed_values (state TEXT NOT NULL, id INTEGER NOT NULL, texts TEXT NOT NULL, PRIMARY KEY (state, id)) WITHOUT ROWID;
  CREATE TABLE sensitive_attributes (type TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (type, path)) WITHOUT ROWID;
`;

interface KnownSecretTables {
  /** `kinds` has a bit for each of FACT_KINDS that holds of the value with this fingerprint. */
  value_facts: { state: string; print: string; kinds: number };
  /** Each is a list of SecretChange. They are encrypted and not hashed, as finding copies needs the values. */
  secret_batches: { id: Generated<number>; state: string; sealed: Json<InlineRef> };
  /** The states whose outputs a state reads or, where `run` is not empty, only a plan of it does. `producer` is a source: see producers.ts. */
  secret_sources: { state: string; run: string; producer: string };
  allowed_values: { state: string; id: number; texts: Json<PayloadRef> };
  /** What recorded runs of any state have shown of their providers' schemas, beyond the shipped list. */
  sensitive_attributes: { type: string; path: string };
}

export const db = queryBuilder<KnownSecretTables>();
