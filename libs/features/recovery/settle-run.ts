import { isUnsettled, runsOf, type LoadedRun, type RunHead, type Settlement } from '#features/runs';
import { endedWithAllSaved } from '#recording';
import type { Ledger } from '#store';
import { settleAnswered } from './doubts/recovery-doubts.js';
import { staysInDoubt } from './doubts/run-doubts.js';
import { previewRecovery, type RecoveryOutcome } from './preview-recovery.js';

const KILLED_EXIT_CODES = 128;

/** When a run ends, notes whether the engine saved all that it did, so that it blocks no later apply. */
export async function settleIfSaved(ledger: Ledger, run: LoadedRun, actor: string): Promise<void> {
  if (!isUnsettled(run.head)) return;
  // The engine exits with 0 only after its last write was accepted. What another backend really kept is looked at.
  if (!hasSucceeded(run) || run.head.job.mirror?.copies) {
    const preview = await previewRecovery(ledger, run);
    if (!(await isSaved(ledger, preview))) return;
    if (run.head.sealed) await settleAnswered(ledger, preview, actor);
  }
  await settle(ledger, run, actor, 'saved');
}

const hasSucceeded = ({ head }: LoadedRun): boolean => head.ending?.outcome === 'succeeded' && !head.sealed;

async function isSaved(ledger: Ledger, preview: RecoveryOutcome): Promise<boolean> {
  const { run, since, state, conflicts, doubts, unlocks, unrecoverable } = preview;
  // An engine that was killed may have left its lock in another backend.
  if (unlocks || (run.head.job.mirror && (run.head.ending?.exitCode ?? 0) >= KILLED_EXIT_CODES)) return false;
  if (hasSucceeded(run) && since.written !== undefined) return preview.changes.length === 0;
  if (unrecoverable) {
    return (
      (since.written !== undefined || run.head.job.mirror?.copies === false) &&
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
  return runsOf(ledger).commit(run, actor, (head) =>
    isNews(head, run.head, how) ? [{ type: 'RunSettled', data: { how, records, note } }] : [],
  );
}

/**
 * Settlements can race. Of the same results, 'dismissed' replaces only 'saved', and 'recovered' replaces both.
 * `seen` is the head that this one was decided on.
 */
function isNews(
  { settlement = 'saved', settledAt, mutatedAt }: RunHead,
  seen: RunHead,
  how: Settlement,
): boolean {
  if (seen.mutatedAt > settledAt) return true;
  if (settlement === 'saved') return how !== 'saved';
  const coversAsMuch = seen.records >= Math.min(settledAt, mutatedAt);
  return coversAsMuch && settlement === 'dismissed' && how === 'recovered';
}
