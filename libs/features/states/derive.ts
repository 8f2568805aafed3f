import type { DomainEvent, KeyId, Recorded } from '#core';
import {
  partitionsNamed,
  recordAt,
  stateIdOf,
  type Ledger,
  type ReadModels,
  type Tables,
  type Vault,
} from '#store';
import { derivedAggregate, type Derived, type DerivedList, type EventName } from './domain/derived.js';
import type { ObjectName } from './domain/events.js';
import { versionAtPosition } from './version-rows.js';

const MAX_LOGGED_ADDRESSES = 20;
const MAX_LOGGED_ADDRESS_LENGTH = 400;

type Category = 'drift' | 'secret';

export type Source = Recorded & { readonly state: string };

/** What a reactor decides with. Its own tables are the fold of its stream up to where it will append. */
export interface Derivation {
  readonly ledger: Ledger;
  readonly tables: Tables;
  readonly vault: Vault;
  readonly source: Source;
  /** The source's place in the log. Other tables may be further on, so rows from them are chosen by it. */
  readonly position: number;
  readonly facts: Derived;
}

async function positionOf({ store }: Ledger, { stream, revision }: EventName): Promise<number> {
  const record = await recordAt(store, stream, revision);
  return Number(record?.position ?? 0);
}

function factsOf(tables: Tables, { state, stream, revision, time }: Source, position: number): Derived {
  const latest = versionAtPosition(tables, state, position);
  // An imported version happened at its file's time.
  return {
    source: { stream, revision },
    at: latest?.position === position ? latest.time : time,
    version: latest?.version ?? 0,
  };
}

/** Appends what follows from `source` to the state's stream of a category: once, whichever servers try. */
export async function derive(
  models: ReadModels,
  category: Category,
  { source, key }: { readonly source: Source; readonly key: KeyId },
  decide: (derivation: Derivation) => Promise<DomainEvent<string, Derived>[]>,
): Promise<void> {
  const { ledger } = models;
  const { actor, runId, state } = source;
  const position = await positionOf(ledger, source);
  await ledger.journal.commit(
    `${category}-${stateIdOf(state)}`,
    derivedAggregate,
    { actor, runId, state },
    async (last) => {
      if (last && (await positionOf(ledger, last)) >= position) return [];
      return models.read(async (view) => {
        const { tables } = await view.require(partitionsNamed(state));
        const vault = await ledger.vaults.forReading(key);
        return decide({ ledger, tables, vault, source, position, facts: factsOf(tables, source, position) });
      });
    },
  );
}

/** The position of the last source that anything in a state's stream of a category was derived from. */
export async function derivedUpTo(ledger: Ledger, category: Category, state: string): Promise<number> {
  const { head } = await ledger.journal.load(`${category}-${stateIdOf(state)}`, derivedAggregate);
  return head ? positionOf(ledger, head) : 0;
}

/** One event for all the items, or none for none. */
export async function listEvent<Type extends string, More extends object>(
  { vault, facts }: Pick<Derivation, 'vault' | 'facts'>,
  type: Type,
  items: readonly ObjectName[],
  more?: More,
): Promise<DomainEvent<Type, DerivedList>[]> {
  if (items.length === 0) return [];
  const addresses = [...new Set(items.map(({ address }) => address))].filter(
    ({ length }) => length <= MAX_LOGGED_ADDRESS_LENGTH,
  );
  const first = addresses.slice(0, MAX_LOGGED_ADDRESSES).map((address) => ({ address }));
  return [
    { type, data: { ...facts, count: items.length, first, items: await vault.putJson(items), ...more } },
  ];
}
