import { LRUCache } from 'lru-cache';
import type { InlineRef } from '#core';
import { breathing, type Vaults } from '#store';
import { readCheckpoint } from '../engine/checkpoint.js';
import { requireIntact } from '../engine/project-record.js';
import type { Sql } from '../engine/sql.js';
import { Redactor } from './redactor.js';
import { SecretSet } from './secret-set.js';

const CACHE_BYTES = 64 * 1024 * 1024;

const STATE_AND_PRODUCERS = `
  WITH RECURSIVE sources (name) AS (
    SELECT ? UNION SELECT producer FROM secret_sources JOIN sources ON state = name
  )
  SELECT name FROM sources`;

interface LoadedSecrets {
  readonly set: SecretSet;
  readonly lastBatch: number;
}

/** Builds redactors from the secrets that have been projected so far. */
export class Redactors {
  private readonly cache = new LRUCache<string, LoadedSecrets>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ set }) => Math.min(set.weight, CACHE_BYTES / 2),
  });

  constructor(
    private readonly sql: Sql,
    private readonly vaults: Vaults,
  ) {}

  async of(state: string): Promise<Redactor> {
    const sets: SecretSet[] = [];
    for (const name of this.sql.column<string>(STATE_AND_PRODUCERS, state))
      sets.push(await this.secretsOf(name));
    return new Redactor(sets);
  }

  private async secretsOf(state: string): Promise<SecretSet> {
    const { key, loaded, batches } = this.sql.database.transaction(() => this.newBatches(state))();
    let { lastBatch } = loaded;
    const breathe = breathing();
    for (const { id, sealed } of batches) {
      const secrets = await this.vaults.get(JSON.parse(sealed) as InlineRef);
      for (const secret of JSON.parse(secrets.toString()) as string[]) {
        loaded.set.add(secret);
        await breathe();
      }
      lastBatch = id;
    }
    this.cache.set(key, { set: loaded.set, lastBatch });
    return loaded.set;
  }

  private newBatches(state: string): {
    key: string;
    loaded: LoadedSecrets;
    batches: { id: number; sealed: string }[];
  } {
    requireIntact(this.sql, state);
    const key = `${readCheckpoint(this.sql)?.epoch}/${state}`;
    const loaded = this.cache.get(key) ?? { set: new SecretSet(), lastBatch: 0 };
    const batches = this.sql.all<{ id: number; sealed: string }>(
      'SELECT id, sealed FROM secret_batches WHERE state = ? AND id > ? ORDER BY id',
      state,
      loaded.lastBatch,
    );
    return { key, loaded, batches };
  }
}
