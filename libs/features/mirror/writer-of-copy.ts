import type { PulledCopy } from '#contract';
import { hasCode } from '#core';
import { isUnsettled, runsOf, runStatus, type LoadedRun } from '#features/runs';
import type { MirrorHead } from '#features/states';
import { accountsFor, firstWorkOfApply, PlannedRun } from '#recording';
import type { Ledger } from '#store';
import { PlanFile, StateDraft, type ScannedState } from '#terraform';

type EndedApply = Pick<PulledCopy, 'applied' | 'succeeded'>;

async function wrote(
  ledger: Ledger,
  run: LoadedRun,
  found: ScannedState,
  { applied, succeeded = false }: EndedApply,
): Promise<boolean> {
  const hasJustEnded = run.id === applied;
  const hasSucceeded = hasJustEnded && succeeded;
  const { artifacts, base, job } = run.head;
  const { records } = await runsOf(ledger).history(run);
  if (!base || !(hasSucceeded || firstWorkOfApply(records))) return false;
  const stored = base.document && (await ledger.files.load(base.document)).state;
  if (stored?.lineage !== undefined && stored.lineage !== found.lineage) return false;
  // What OpenTofu has encrypted cannot be compared, so only the runner's word counts.
  if (!artifacts['plan-file'] || found.kind === 'opaque') return hasSucceeded;
  const plan = new PlannedRun(PlanFile.open(await ledger.vaults.get(artifacts['plan-file'])));
  const before =
    stored?.kind === 'readable' && stored.formatVersion === 4 ? StateDraft.of(stored) : undefined;
  return accountsFor({ plan, records, tapped: job.tapped }, before, StateDraft.of(found), { hasJustEnded });
}

/** The apply that wrote what the backend holds, of those that may still have written. */
export async function runThatWrote(
  ledger: Ledger,
  { applies = [] }: MirrorHead,
  found: ScannedState,
  ended: EndedApply,
): Promise<LoadedRun | undefined> {
  for (const id of applies.toReversed()) {
    const run = await runsOf(ledger).find(id);
    if (!run || run.head.sealed) continue;
    if (!isUnsettled(run.head) && runStatus(run.head, ledger.clock()) !== 'running') continue;
    try {
      if (await wrote(ledger, run, found, ended)) return run;
    } catch (error) {
      // A run that cannot be read must not stop the copy.
      if (!hasCode(error, 'payload_damaged', 'event_damaged', 'bad_plan', 'unrecoverable_state')) throw error;
    }
  }
  return undefined;
}
