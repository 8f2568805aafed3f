import type { SecretPlace } from '#contract';
import { writesAttribute } from '#domain';
import type { LoadedRun } from '#ledger';
import { lifeAt } from '../objects/lives.js';
import type { ReadModels } from '../read-models.js';
import { secretsOfLife } from './rows.js';
import { lastCalls, writeOnlyOf } from './run-sightings.js';

/** Write-only attributes whose configured value is not the last one written, and which the run's plan will not write. */
export async function unwrittenSecrets(models: ReadModels, run: LoadedRun): Promise<SecretPlace[]> {
  const { runs } = models.ledger;
  const { state, artifacts } = run.head;
  if (!artifacts['plan-json']) return [];
  const { changes } = await runs.plan(artifacts['plan-json']);
  const calls = lastCalls((await runs.history(run)).records, 'plan');
  const [sql, vault] = [await models.current(), await runs.vault(run.head)];

  return changes.flatMap((change) => {
    const stored = change.movedFrom ?? change.address;
    const call = calls.get(stored) ?? calls.get(change.address);
    if (!call?.writeOnly || change.deposed !== undefined || change.action === 'delete') return [];
    const known = secretsOfLife(sql, vault, lifeAt(sql, state, stored, Number.MAX_SAFE_INTEGER));
    return [...writeOnlyOf(call)]
      .filter(
        ([path, { steps, print }]) =>
          known.has(path) && known.get(path)?.print !== print && !writesAttribute(change, steps),
      )
      .map(([path]) => ({ address: change.address, path }));
  });
}
