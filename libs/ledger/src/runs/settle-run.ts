import { isUnsettled, type Settlement } from '#domain';
import { endedWithAllSaved } from '#recovery';
import type { Ledger } from '../ledger.js';
import { previewRecovery, writesOf } from './preview-recovery.js';
import type { LoadedRun } from './run-streams.js';

/** When a run ends, notes whether the engine saved all that it did, so that it blocks no later apply. */
export async function settleIfSaved(ledger: Ledger, run: LoadedRun, actor: string): Promise<void> {
  if (!isUnsettled(run.head)) return;
  // The engine exits with 0 only after its last write was accepted.
  const succeeded = run.head.ending?.outcome === 'succeeded' && !run.head.sealed;
  if (succeeded || (await isSaved(ledger, run))) await settle(ledger, run, actor, 'saved');
}

async function isSaved(ledger: Ledger, run: LoadedRun): Promise<boolean> {
  const { state, conflicts, doubts, unlocks, unrecoverable } = await previewRecovery(ledger, run);
  if (unlocks) return false;
  if (unrecoverable) {
    const { written } = await writesOf(ledger, run);
    return (
      written !== undefined &&
      endedWithAllSaved((await ledger.runs.history(run)).records, run.head.job.tapped)
    );
  }
  // The next plan finds out what became of an update or a delete, but would repeat a create.
  const isHarmless = doubts.every(
    ({ cause, mutation }) => cause === 'unanswered' && mutation.operation !== 'create',
  );
  return !state && conflicts.length === 0 && isHarmless;
}

export async function settle(
  ledger: Ledger,
  run: LoadedRun,
  actor: string,
  how: Settlement,
  reason?: string,
): Promise<LoadedRun> {
  const { records } = run.head;
  const note = reason ? await (await ledger.runs.vault(run.head)).put(Buffer.from(reason)) : undefined;
  // 'saved' never replaces another settlement, so its repeat is known by the records alone.
  return ledger.runs.commit(run, actor, (head) =>
    (how === 'saved' || head.settlement === how) && head.settledAt >= records
      ? []
      : [{ type: 'RunSettled', data: { how, records, note } }],
  );
}
