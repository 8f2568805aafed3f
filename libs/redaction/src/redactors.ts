import { LRUCache } from 'lru-cache';
import {
  breathing,
  fromJson,
  precompiled,
  readCheckpoint,
  requireIntact,
  type Tables,
  type Vaults,
} from '#store';
import { HidingRedactor, type Redactor } from './redactor.js';
import { SecretSet } from './secret-set.js';
import { db } from './tables.js';

const CACHE_BYTES = 64 * 1024 * 1024;

const stateAndProducers = precompiled(({ state }: { state: string }) =>
  db
    .withRecursive('sources(name)', (within) =>
      within
        .selectNoFrom(({ val }) => val(state).as('name'))
        .union(
          within
            .selectFrom('secret_sources')
            .innerJoin('sources', 'name', 'state')
            .select('producer as name'),
        ),
    )
    .selectFrom('sources')
    .select('name'),
);

const batchesAfter = precompiled(({ state, after }: { state: string; after: number }) =>
  db
    .selectFrom('secret_batches')
    .select(['id', 'sealed'])
    .where('state', '=', state)
    .where('id', '>', after)
    .orderBy('id'),
);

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

  constructor(private readonly vaults: Vaults) {}

  async of(tables: Tables, state: string): Promise<Redactor> {
    const sets: SecretSet[] = [];
    for (const name of tables.column(stateAndProducers({ state })))
      sets.push(await this.secretsOf(tables, name));
    return new HidingRedactor(sets);
  }

  private async secretsOf(tables: Tables, state: string): Promise<SecretSet> {
    const { key, loaded, batches } = tables.database.transaction(() => {
      requireIntact(tables, state);
      const key = `${readCheckpoint(tables)?.epoch}/${state}`;
      const loaded = this.cache.get(key) ?? { set: new SecretSet(), lastBatch: 0 };
      return { key, loaded, batches: tables.all(batchesAfter({ state, after: loaded.lastBatch })) };
    })();
    const breathe = breathing();
    for (const { sealed } of batches) {
      for (const secret of await this.vaults.getJson<string[]>(fromJson(sealed))) {
        loaded.set.add(secret);
        await breathe();
      }
    }
    this.cache.set(key, { set: loaded.set, lastBatch: batches.at(-1)?.id ?? loaded.lastBatch });
    return loaded.set;
  }
}
