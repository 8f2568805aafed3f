import type { JsonValue, KeyId } from '#core';
import { valueAt } from '#terraform';
import type { Projection, ProjectionContext } from '../engine/projection.js';
import { readAt, subjectOf } from '../objects/entries.js';
import { secretsOf } from './secret-set.js';
import type { Subject } from './subject.js';

/** Adds items of `secretsOf` to a state's secrets. They are kept encrypted, as finding copies needs the values. */
export async function rememberSecrets(
  { sql, ledger, breathe }: ProjectionContext,
  state: string,
  key: KeyId,
  secrets: Iterable<string>,
): Promise<void> {
  const vault = await ledger.vaults.forReading(key);
  const fresh: string[] = [];
  for (const secret of secrets) {
    const print = vault.fingerprint(`secret:${secret}`);
    if (sql.run('INSERT OR IGNORE INTO secret_prints VALUES (?, ?)', state, print).changes > 0)
      fresh.push(secret);
    await breathe();
  }
  if (fresh.length === 0) return;
  const sealed = vault.seal(Buffer.from(JSON.stringify(fresh)));
  sql.run('INSERT INTO secret_batches (state, sealed) VALUES (?, ?)', state, JSON.stringify(sealed));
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
export function rememberProducer({ sql }: ProjectionContext, state: string, { type, value }: Subject): void {
  const producer = type === 'terraform_remote_state' ? remoteStateName(value) : undefined;
  if (producer) sql.run('INSERT OR IGNORE INTO secret_sources VALUES (?, ?)', state, producer);
}

export const secretsProjection: Projection = {
  revision: 2,
  schema: `
    CREATE TABLE secret_prints (state TEXT NOT NULL, print TEXT NOT NULL, PRIMARY KEY (state, print)) WITHOUT ROWID;
    CREATE TABLE secret_batches (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL, sealed TEXT NOT NULL);
    CREATE INDEX secret_batches_by_state ON secret_batches (state);
    CREATE TABLE secret_sources (state TEXT NOT NULL, producer TEXT NOT NULL, PRIMARY KEY (state, producer)) WITHOUT ROWID;
  `,

  async onVersion({ state, document, after, changes }, context) {
    const secrets = new Set<string>();
    for (const change of changes) {
      if (!change.after) continue;
      const subject = subjectOf(readAt(after, change.after));
      for (const secret of secretsOf(subject)) secrets.add(secret);
      rememberProducer(context, state, subject);
      await context.breathe();
    }
    await rememberSecrets(context, state, document.ref.key, secrets);
  },
};
