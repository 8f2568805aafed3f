import { LedgerError } from '#core';
import { runsOf, runSummary, type Clearance, type LoadedRun } from '#features/runs';
import { changesObject, differencesFromRemainder, Remainder } from '#recording';
import type { Ledger } from '#store';
import { comparedPlan } from '../run-facts.js';
import { holderAmong } from '../standing.js';
import type { Attempt, Mismatch } from './attempt.js';

function notResumable({ run }: Attempt, resumed: string, why: string): LedgerError {
  return new LedgerError(
    'conflict',
    'approval_required',
    `${run.state} is protected, and run ${resumed} ${why}.`,
    {
      remedy: `Have the rest approved with "tfledger approve ${run.id}", and then run: tfledger apply --approved ${run.id}`,
    },
  );
}

/** A clearance can only name a run that was cleared before it, so the chain ends. */
async function startOfChain(ledger: Ledger, run: LoadedRun): Promise<LoadedRun> {
  const { how, run: earlier } = run.head.clearance ?? {};
  return how === 'resumed' && earlier ? startOfChain(ledger, await runsOf(ledger).load(earlier)) : run;
}

async function stillHasApproval(ledger: Ledger, { id, head }: LoadedRun): Promise<boolean> {
  const approved = head.clearance?.run;
  return approved === undefined || (await runsOf(ledger).load(approved)).head.spentBy === id;
}

/** What a run left can be taken up once, or an old approval would serve again after its objects had changed. */
async function takeUp(attempt: Attempt, resumed: LoadedRun): Promise<void> {
  const { ledger, run } = attempt;
  await runsOf(ledger).commit(resumed, run.head.job.actor, async ({ resumedBy }) => {
    if (resumedBy === run.id) return [];
    const holder = await holderAmong(ledger, resumedBy);
    if (holder) throw notResumable(attempt, resumed.id, `has been resumed by run ${holder}`);
    return [{ type: 'RunResumed', data: { by: run.id } }];
  });
}

export async function clearByResume(attempt: Attempt, id: string): Promise<Clearance | Mismatch> {
  const { ledger, run, read } = attempt;
  const resumed = await runsOf(ledger).find(id);
  const summary = resumed?.state === run.state ? runSummary(await read(), id) : undefined;
  const clearance = resumed?.head.base && resumed.head.clearance;
  if (!resumed || !summary || !clearance) throw notResumable(attempt, id, 'was not approved for it');
  if (summary.status === 'succeeded' || summary.status === 'running')
    throw notResumable(attempt, id, `has not failed`);
  const first = await startOfChain(ledger, resumed);
  if (!(await stillHasApproval(ledger, first))) throw notResumable(attempt, id, 'gave its approval back');

  const [old, fresh] = [await comparedPlan(ledger, resumed), await comparedPlan(ledger, run)];
  const original = first === resumed ? old : await comparedPlan(ledger, first);
  const { records } = await runsOf(ledger).history(resumed);
  const remainder = new Remainder({ run: summary, plan: old.plan, records, tapped: resumed.head.job.tapped });
  const differences = differencesFromRemainder(remainder, { resumed: old, original, fresh });
  if (differences.length > 0) return { comparedWith: id, differences };
  // A resume brings the outputs up to date in a second run, which names the same one.
  if (fresh.plan.changes.some(changesObject) || fresh.plan.actions.length > 0) await takeUp(attempt, resumed);
  return { how: 'resumed', run: id, approvers: clearance.approvers };
}
