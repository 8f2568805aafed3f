import type { AppliedConfiguration } from '#contract';
import { configurationFingerprint } from '#recording';
import type { Reader } from '#redaction';
import { Configuration, fingerprintsOf, PlanFile } from '#terraform';
import { writeOnlyKey } from './keys.js';
import { findRecordedRun } from './list-runs.js';
import { wholeApplies } from './run-rows.js';
import { runsOf } from './run-streams.js';

/** Only its file says that a plan was refresh-only, and so applied no edit. */
const MAX_OPENED = 5;

export async function showAppliedConfiguration(
  reader: Reader,
  { id }: { readonly id: string },
): Promise<AppliedConfiguration> {
  const asking = await findRecordedRun(reader, id);
  return reader.inspect(async (ledger) => {
    const runs = runsOf(ledger);
    for (const run of wholeApplies(reader.tables, asking.state, MAX_OPENED)) {
      const { 'plan-json': json, 'plan-file': zip } = (await runs.load(run)).head.artifacts;
      const file = zip && PlanFile.open(await ledger.vaults.get(zip));
      if (!json || file?.scope.mode !== 'normal') continue;
      const fingerprints = fingerprintsOf(
        new Configuration(file.modules),
        (await runs.plan(json)).variables,
        configurationFingerprint(await writeOnlyKey(ledger, asking)),
      );
      return { run, fingerprints: [...fingerprints].map(([node, fingerprint]) => ({ node, fingerprint })) };
    }
    return { fingerprints: [] };
  });
}
