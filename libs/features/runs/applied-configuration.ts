import { LRUCache } from 'lru-cache';
import type { AppliedConfiguration } from '#contract';
import { configurationFingerprint } from '#recording';
import type { Reader } from '#redaction';
import type { Ledger } from '#store';
import { Configuration, fingerprintsOf, PlanFile } from '#terraform';
import { writeOnlyKey } from './keys.js';
import { findRecordedRun } from './list-runs.js';
import { wholeApplies } from './run-rows.js';
import { runsOf, type LoadedRun } from './run-streams.js';

/** Only its file says that a plan was refresh-only, and so applied no edit. */
const MAX_OPENED = 5;

/** Every quick plan until the next apply asks for the same, and a plan's file holds the state twice. */
const known = new LRUCache<string, AppliedConfiguration>({
  maxSize: 50_000,
  sizeCalculation: ({ fingerprints }) => fingerprints.length + 1,
});

async function configurationOf(
  ledger: Ledger,
  run: string,
  asking: LoadedRun,
): Promise<AppliedConfiguration> {
  const runs = runsOf(ledger);
  const { 'plan-json': json, 'plan-file': zip } = (await runs.load(run)).head.artifacts;
  const file = zip && PlanFile.open(await ledger.vaults.get(zip));
  if (!json || file?.scope.mode !== 'normal') return { fingerprints: [] };
  const fingerprints = fingerprintsOf(
    new Configuration(file.modules),
    (await runs.plan(json)).variables,
    configurationFingerprint(await writeOnlyKey(ledger, asking)),
  );
  return { run, fingerprints: [...fingerprints].map(([node, fingerprint]) => ({ node, fingerprint })) };
}

export async function showAppliedConfiguration(
  reader: Reader,
  { id }: { readonly id: string },
): Promise<AppliedConfiguration> {
  const asking = await findRecordedRun(reader, id);
  for (const run of wholeApplies(reader.tables, asking.state, MAX_OPENED)) {
    const key = `${run} ${asking.head.key}`;
    const applied =
      known.get(key) ?? (await reader.inspect((ledger) => configurationOf(ledger, run, asking)));
    known.set(key, applied);
    if (applied.run !== undefined) return applied;
  }
  return { fingerprints: [] };
}
