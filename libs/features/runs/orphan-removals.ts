import { LedgerError } from '#core';
import { removedBy, stateVault, withOrphans, type Draft, type StateDecision } from '#features/states';
import { OrphanFinder } from '#terraform';
import { runsOf } from './run-streams.js';

/** A recorded run's plan tells which of the objects that its version removes were orphans. */
export async function withOrphansOfRun(
  { ledger, name, head, caller: { runId } }: StateDecision,
  draft: Draft,
): Promise<Draft> {
  if (runId === undefined || !removedBy(draft)) return draft;
  try {
    const runs = runsOf(ledger);
    const json = (await runs.find(runId))?.head.artifacts['plan-json'];
    if (!json) return draft;
    const finder = new OrphanFinder(await runs.plan(json));
    return await withOrphans(await stateVault(ledger, name, head), draft, (address) => finder.find(address));
  } catch (error) {
    // A plan that cannot be read must not stop the state from being saved.
    if (error instanceof LedgerError) return draft;
    throw error;
  }
}
