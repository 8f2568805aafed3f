import type { KeyId, PayloadRef } from '#core';
import { precompiled, toJson, Vault, type Projection, type ProjectionContext, type Tables } from '#store';
import { FACT_KINDS, isHunted, type Fact, type FactKind } from './finding/facts.js';
import { isShipped, SensitiveAttributes } from './finding/sensitive-attributes.js';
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

/** Only makes the tables, which are filled in the transaction of the rows that could show a secret. */
export const knownSecretsProjection: Projection = { revision: 3, schema: SCHEMA };
