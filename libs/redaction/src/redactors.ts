import { LRUCache } from 'lru-cache';
import type { KeyId } from '#core';
import {
  breathing,
  fromJson,
  listPartitions,
  partitionOfCategory,
  precompiled,
  readCheckpoint,
  requireIntact,
  Vaults,
  type Tables,
} from '#store';
import type { Fact } from './finding/facts.js';
import { SCHEMAS_STREAM, sensitiveAttributes, weighFacts } from './known-secrets.js';
import { SecretSet, type SecretChange } from './matching/secret-set.js';
import { stateAndProducers } from './producers.js';
import { HidingRedactor, type Redactor, type SecretSource } from './redactor.js';
import { db } from './tables.js';

const CACHE_BYTES = 64 * 1024 * 1024;

const firstBatch = precompiled(({ state }: { state: string }) =>
  db.selectFrom('secret_batches').select('id').where('state', '=', state).orderBy('id').limit(1),
);

const batchesAfter = precompiled(({ state, after }: { state: string; after: number }) =>
  db
    .selectFrom('secret_batches')
    .select(['id', 'sealed'])
    .where('state', '=', state)
    .where('id', '>', after)
    .orderBy('id'),
);

const allowancesOf = precompiled(({ state }: { state: string }) =>
  db.selectFrom('allowed_values').select('texts').where('state', '=', state),
);

interface LoadedSecrets {
  readonly set: SecretSet;
  readonly lastBatch: number;
}

/** A run whose apply has not started. Its secrets are hidden in what comes from it, and are not yet the state's. */
export interface Proposal {
  readonly run: string;
  readonly key: KeyId;
  readonly facts: readonly Fact[];
}

/** Builds redactors from the secrets that have been projected so far. */
export class Redactors {
  private readonly cache = new LRUCache<string, LoadedSecrets>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ set }) => Math.min(set.weight, CACHE_BYTES / 2),
  });

  constructor(private readonly vaults: Vaults) {}

  async of(tables: Tables, state: string, proposal?: Proposal): Promise<Redactor> {
    const proposed = proposal && (await this.proposedSecrets(tables, state, proposal));
    requireIntact(tables, partitionOfCategory(SCHEMAS_STREAM));
    const sources: SecretSource[] = [];
    const producers = listPartitions(tables, stateAndProducers(state, proposal?.run)).filter(
      (name) => name !== state,
    );
    for (const name of [state, ...producers])
      sources.push({
        state: name,
        secrets: await this.secretsOf(tables, name),
        allowed: await this.allowedIn(tables, name),
      });
    if (proposed) sources.push({ state, secrets: proposed, allowed: new Set() });
    return new HidingRedactor(sources, sensitiveAttributes(tables));
  }

  private async proposedSecrets(tables: Tables, state: string, { key, facts }: Proposal): Promise<SecretSet> {
    const set = new SecretSet();
    const breathe = breathing();
    for (const { change } of weighFacts(tables, await this.vaults.forReading(key), state, facts)) {
      if (change) set.apply(change);
      await breathe();
    }
    return set;
  }

  private async allowedIn(tables: Tables, state: string): Promise<Set<string>> {
    const lists = tables
      .column(allowancesOf({ state }))
      .map((texts) => this.vaults.getJson<string[]>(fromJson(texts)));
    return new Set((await Promise.all(lists)).flat());
  }

  private async secretsOf(tables: Tables, state: string): Promise<SecretSet> {
    requireIntact(tables, state);
    // A state that is projected again gets new batches, as their ids are never reused.
    const key = `${readCheckpoint(tables)?.epoch}/${tables.get(firstBatch({ state }))?.id}/${state}`;
    const loaded = this.cache.get(key) ?? { set: new SecretSet(), lastBatch: 0 };
    const batches = tables.all(batchesAfter({ state, after: loaded.lastBatch }));
    const breathe = breathing();
    for (const { id, sealed } of batches) {
      for (const change of await this.vaults.getJson<SecretChange[]>(fromJson(sealed))) {
        loaded.set.apply(change, id);
        await breathe();
      }
    }
    this.cache.set(key, { set: loaded.set, lastBatch: batches.at(-1)?.id ?? loaded.lastBatch });
    return loaded.set;
  }
}
