import { createHash } from 'node:crypto';
import { parseJson } from '#core';
import type { Ledger } from '../support/index.js';
import { statePath } from './release.js';

/** These depend on the clock, or on positions in one store. */
const UNSTABLE_FIELDS = new Set(['cursor', 'nextCursor', 'ageDays', 'ageSeconds']);

function stable(value: any): any {
  if (Array.isArray(value)) return value.map(stable);
  if (value?.constructor !== Object) return value;
  const kept = Object.entries(value).filter(([name]) => !UNSTABLE_FIELDS.has(name));
  return Object.fromEntries(kept.map(([name, member]) => [name, stable(member)]));
}

export async function ask(ledger: Ledger, path: string): Promise<any> {
  return parseJson((await ledger.download(`/api/v1${path}`)).toString());
}

export async function digestOf(ledger: Ledger, path: string): Promise<string> {
  return createHash('sha256')
    .update(await ledger.download(`/api/v1${path}`))
    .digest('hex');
}

async function itemsOf(ledger: Ledger, path: string): Promise<any[]> {
  return (await ask(ledger, path)).items;
}

/** The digest of every version and refused write. These reads are logged, so they change the store. */
export async function recordFiles(ledger: Ledger): Promise<Record<string, string>> {
  const files: Record<string, string> = {};
  for (const { name } of await itemsOf(ledger, '/states?all=true')) {
    const versions = await itemsOf(ledger, statePath(name, '/versions'));
    const refused = await itemsOf(ledger, statePath(name, '/rejected-writes'));
    const paths = [
      ...versions.map(({ version }) => statePath(name, `/raw?at=${version}`)),
      ...refused.map(({ number }) => statePath(name, `/rejected-writes/${number}/raw`)),
    ];
    for (const path of paths) files[path] = await digestOf(ledger, path);
  }
  return files;
}

export async function recordAnswers(
  ledger: Ledger,
  paths: readonly string[],
): Promise<Record<string, unknown>> {
  const answers: Record<string, unknown> = {};
  for (const path of paths) answers[path] = stable(await ask(ledger, path));
  return answers;
}
