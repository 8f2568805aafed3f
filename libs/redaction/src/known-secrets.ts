import { sql } from 'kysely';
import type { JsonValue, KeyId, PayloadRef, Principal } from '#core';
import {
  isAmong,
  precompiled,
  reachedBy,
  toJson,
  Vault,
  type Partitions,
  type Projection,
  type ProjectionContext,
  type Tables,
} from '#store';
import { valueAt } from '#terraform';
import { FACT_KINDS, isHunted, type Fact, type FactKind } from './finding/facts.js';
import { isShipped, SensitiveAttributes } from './finding/sensitive-attributes.js';
import type { Subject } from './finding/subject.js';
import type { SecretChange, SecretOrigin } from './matching/secret-set.js';
import { db, SCHEMA } from './tables.js';

/** One for the store, so that a new server knows every schema before it has projected the runs that showed them. */
export const SCHEMAS_STREAM = 'schemas';

type Row = { state: string; print: string };

const kindsOf = precompiled(({ state, print }: Row) =>
  db.selectFrom('value_facts').select('kinds').where('state', '=', state).where('print', '=', print),
);
const saveKinds = precompiled(({ state, print, kinds }: Row & { kinds: number }) =>
  db.replaceInto('value_facts').values({ state, print, kinds }),
);
const learnedPaths = precompiled(({ type }: { type: string }) =>
  db.selectFrom('sensitive_attributes').select('path').where('type', '=', type),
);

const bitOf = (kind: FactKind): number => 1 << FACT_KINDS.indexOf(kind);
const huntedWith = (kinds: number): boolean => isHunted((kind) => (kinds & bitOf(kind)) !== 0);

/** Joins facts with what is known of the same values in a state. Gives what they add, and what that changes. */
export function* weighFacts(
  tables: Tables,
  vault: Vault,
  state: string,
  facts: Iterable<Fact>,
): Generator<{ print: string; kinds: number; change?: SecretChange }> {
  const byText = new Map<string, { kinds: number; origin?: SecretOrigin }>();
  for (const { text, kind, origin } of facts) {
    const known = byText.get(text);
    byText.set(text, { kinds: (known?.kinds ?? 0) | bitOf(kind), origin: known?.origin ?? origin });
  }
  for (const [text, added] of byText) {
    const print = vault.fingerprint(`secret:${text}`);
    const before = tables.get(kindsOf({ state, print }))?.kinds ?? 0;
    const kinds = before | added.kinds;
    if (kinds === before) continue;
    const change = { text, origin: added.origin, spared: huntedWith(before) || undefined };
    yield { print, kinds, change: huntedWith(kinds) === huntedWith(before) ? undefined : change };
  }
}

export async function rememberFacts(
  { tables, ledger, breathe }: ProjectionContext,
  state: string,
  key: KeyId,
  facts: Iterable<Fact>,
): Promise<void> {
  const vault = await ledger.vaults.forReading(key);
  const changes: SecretChange[] = [];
  for (const { print, kinds, change } of weighFacts(tables, vault, state, facts)) {
    tables.run(saveKinds({ state, print, kinds }));
    if (change) changes.push(change);
    await breathe();
  }
  if (changes.length === 0) return;
  const sealed = vault.seal(Buffer.from(JSON.stringify(changes)));
  tables.run(db.insertInto('secret_batches').values({ state, sealed: toJson(sealed) }));
}

export function sensitiveAttributes(tables: Tables): SensitiveAttributes {
  return new SensitiveAttributes((type) => tables.column(learnedPaths({ type })));
}

/** Returns whether it was news. */
export function learnSensitiveAttribute(tables: Tables, type: string, path: string): boolean {
  if (isShipped(type, path)) return false;
  return tables.run(db.insertInto('sensitive_attributes').orIgnore().values({ type, path })).changes > 0;
}

export function learnedAttributes(tables: Tables): { type: string; path: string }[] {
  return tables.all(db.selectFrom('sensitive_attributes').selectAll());
}

/** `texts` is a JSON list of what `allowanceOf` gives. Without it, the allowance is taken back. */
export function setAllowance(tables: Tables, state: string, id: number, texts?: PayloadRef): void {
  tables.run(
    texts
      ? db.insertInto('allowed_values').values({ state, id, texts: toJson(texts) })
      : db.deleteFrom('allowed_values').where((row) => row.and({ state, id })),
  );
}

/** The state that a `terraform_remote_state` object reads, if it reads one from a ledger. */
export function remoteStateName(attributes: JsonValue): string | undefined {
  const address = valueAt(attributes, ['config', 'address']);
  const path = typeof address === 'string' ? /\/state\/([^?#]+)/.exec(address)?.[1] : undefined;
  try {
    return path && decodeURIComponent(path).normalize('NFC');
  } catch {
    return undefined;
  }
}

/** Outputs lose their marks on the way to a consumer, so it shares its producers' secrets; with `run`, only in that run. */
export function rememberProducer(tables: Tables, state: string, { type, value }: Subject, run = ''): void {
  const producer = type === 'terraform_remote_state' ? remoteStateName(value) : undefined;
  if (producer) tables.run(db.insertInto('secret_sources').orIgnore().values({ state, run, producer }));
}

export function consumersOf(tables: Tables, producer: string): string[] {
  return tables.column(
    db.selectFrom('secret_sources').select('state').distinct().where('producer', '=', producer),
  );
}

const producersInRun = precompiled(({ state, run }: { state: string; run: string }) =>
  db.selectFrom('secret_sources').select('producer').where('state', '=', state).where('run', '=', run),
);

/** The states that a state reads or, with `run`, that its plan does. */
export function producersOf(tables: Tables, state: string, run = ''): string[] {
  return tables.column(producersInRun({ state, run }));
}

/** A state, and those whose secrets it inherits; with `run`, also through that run's plan. */
export function stateAndProducers(state: string, run = ''): Partitions {
  const sources = db
    .withRecursive('sources(source)', (within) =>
      within
        .selectNoFrom((row) => row.val(state).as('source'))
        .union(
          within
            .selectFrom('secret_sources')
            .innerJoin('sources', 'source', 'state')
            .select('producer as source')
            .where('run', 'in', ['', run]),
        ),
    )
    .selectFrom('sources')
    .select('source');
  return sql`name IN ${sources}`;
}

/** The states whose secrets any in a scope inherits. */
export function producersOfScope(caller: Principal): Partitions {
  const producers = db
    .withRecursive('sources(source)', (within) =>
      within
        .selectFrom('secret_sources')
        .select('producer as source')
        .where('run', '=', '')
        .where(reachedBy(caller))
        .union(
          within
            .selectFrom('secret_sources')
            .innerJoin('sources', 'source', 'state')
            .select('producer as source')
            .where('run', '=', ''),
        ),
    )
    .selectFrom('sources')
    .select('source');
  return sql`name IN ${producers}`;
}

/** The states, and all that inherit secrets from one of them. */
export function withConsumers(tables: Tables, states: readonly string[]): Set<string> {
  const found = new Set(states);
  for (let newest = states; newest.length > 0;) {
    const consumers = db.selectFrom('secret_sources').select('state').distinct().where('run', '=', '');
    newest = tables.column(consumers.where(isAmong('producer', newest))).filter((state) => !found.has(state));
    for (const state of newest) found.add(state);
  }
  return found;
}

/** Only makes the tables, which are filled in the transaction of the rows that could show a secret. */
export const knownSecretsProjection: Projection = { revision: 2, schema: SCHEMA };
