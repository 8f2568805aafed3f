import { isUnsettled, runsOf, type LoadedRun, type Settlement } from '#features/runs';
import { endedWithAllSaved } from '#recording';
import type { Ledger } from '#store';
import { settleAnswered } from './doubts/recovery-doubts.js';
import { staysInDoubt } from './doubts/run-doubts.js';
import { previewRecovery, type RecoveryOutcome } from './preview-recovery.js';

/** When a run ends, notes whether the engine saved all that it did, so that it blocks no later apply. */
export async function settleIfSaved(ledger: Ledger, run: LoadedRun, actor: string): Promise<void> {
  if (!isUnsettled(run.head)) return;
  // The engine exits with 0 only after its last write was accepted.
  const succeeded = run.head.ending?.outcome === 'succeeded' && !run.head.sealed;
  if (!succeeded) {
    const preview = await previewRecovery(ledger, run);
    if (!(await isSaved(ledger, preview))) return;
    if (run.head.sealed) await settleAnswered(ledger, preview, actor);
  }
  await settle(ledger, run, actor, 'saved');
}

async function isSaved(ledger: Ledger, preview: RecoveryOutcome): Promise<boolean> {
  const { run, since, state, conflicts, doubts, unlocks, unrecoverable } = preview;
  if (unlocks) return false;
  if (unrecoverable) {
    return (
      since.written !== undefined &&
      endedWithAllSaved((await runsOf(ledger).history(run)).records, run.head.job.tapped)
    );
  }
  const isHarmless = doubts.every(({ cause, mutation }) => cause === 'unanswered' && !staysInDoubt(mutation));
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
  const note = reason ? await (await runsOf(ledger).vault(run.head)).put(Buffer.from(reason)) : undefined;
  // 'saved' never replaces another settlement, so its repeat is known by the records alone.
  return runsOf(ledger).commit(run, actor, (head) =>
    (how === 'saved' || head.settlement === how) && head.settledAt >= records
      ? []
      : [{ type: 'RunSettled', data: { how, records, note } }],
  );
}
