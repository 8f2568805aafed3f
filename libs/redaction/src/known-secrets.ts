import type { JsonValue, KeyId } from '#core';
import { precompiled, toJson, type Projection, type ProjectionContext, type Tables } from '#store';
import { valueAt } from '#terraform';
import type { Subject } from './subject.js';
import { db, SCHEMA } from './tables.js';

const addPrint = precompiled(({ state, print }: { state: string; print: string }) =>
  db.insertInto('secret_prints').orIgnore().values({ state, print }),
);

/** Adds items of `secretsOf` to a state's secrets. They are kept encrypted, as finding copies needs the values. */
export async function rememberSecrets(
  { tables, ledger, breathe }: ProjectionContext,
  state: string,
  key: KeyId,
  secrets: Iterable<string>,
): Promise<void> {
  const vault = await ledger.vaults.forReading(key);
  const fresh: string[] = [];
  for (const secret of secrets) {
    const print = vault.fingerprint(`secret:${secret}`);
    if (tables.run(addPrint({ state, print })).changes > 0) fresh.push(secret);
    await breathe();
  }
  if (fresh.length === 0) return;
  const sealed = vault.seal(Buffer.from(JSON.stringify(fresh)));
  tables.run(db.insertInto('secret_batches').values({ state, sealed: toJson(sealed) }));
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

/** Outputs lose their marks on the way to a consumer, so a consumer shares its producers' secrets. */
export function rememberProducer(
  { tables }: ProjectionContext,
  state: string,
  { type, value }: Subject,
): void {
  const producer = type === 'terraform_remote_state' ? remoteStateName(value) : undefined;
  if (producer) tables.run(db.insertInto('secret_sources').orIgnore().values({ state, producer }));
}

export function consumersOf(tables: Tables, producer: string): string[] {
  return tables.column(db.selectFrom('secret_sources').select('state').where('producer', '=', producer));
}

/** Only makes the tables, which `rememberSecrets` fills in the transaction of the rows that could show them. */
export const knownSecretsProjection: Projection = { revision: 1, schema: SCHEMA };
