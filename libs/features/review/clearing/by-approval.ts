import { notApproved } from '#contract';
import { LedgerError } from '#core';
import { reviewedRuns, runsOf, type Clearance, type LoadedRun } from '#features/runs';
import { changesObject, differencesFromApproved } from '#recording';
import { objectName, type Plan } from '#terraform';
import { approvalsAmong } from '../domain/verdicts.js';
import { comparedPlan, completePlan } from '../run-facts.js';
import { standingOf, type Standing } from '../standing.js';
import type { Attempt, Mismatch } from './attempt.js';

/** Of a state's newest reviewed runs, these many are looked at for `any`. */
const MAX_CANDIDATES = 30;

function requireApproved({ id, head }: LoadedRun, { status, missing, spentBy, closed }: Standing): void {
  if (status === 'approved') return;
  const rejecters = head.verdicts?.filter(({ approves }) => !approves).map(({ actor }) => actor) ?? [];
  throw notApproved({ run: id, status, missing, spentBy, rejecters, closed });
}

/** The approval is judged again in the same append that spends it, so a rejection or a second apply cannot pass it. */
async function spend({ ledger, run, protections }: Attempt, approved: LoadedRun): Promise<Clearance> {
  let approvers: Clearance['approvers'] = [];
  await runsOf(ledger).commit(approved, run.head.job.actor, async (head) => {
    const current = { ...approved, head };
    const standing = await standingOf(ledger, current, protections);
    approvers = approvalsAmong(standing.panel, head.verdicts ?? []).map(({ actor, time }) => ({
      actor,
      time,
    }));
    if (head.spentBy === run.id) return [];
    requireApproved(current, standing);
    return [{ type: 'ApprovalSpent', data: { by: run.id } }];
  });
  return { how: 'approved', run: approved.id, approvers };
}

export async function clearByApproval(attempt: Attempt, approved: LoadedRun): Promise<Clearance | Mismatch> {
  const { ledger, run, protections } = attempt;
  if (approved.state !== run.state) {
    throw new LedgerError(
      'conflict',
      'other_state',
      `Run ${approved.id} is of ${approved.state}, not of ${run.state}.`,
      {
        remedy: 'Apply it in its own directory, or name that with -chdir=DIR.',
      },
    );
  }
  if (approved.head.spentBy !== run.id)
    requireApproved(approved, await standingOf(ledger, approved, protections));
  const differences =
    approved.id === run.id
      ? []
      : differencesFromApproved(await comparedPlan(ledger, approved), await comparedPlan(ledger, run));
  return differences.length > 0 ? { comparedWith: approved.id, differences } : spend(attempt, approved);
}

const changedObjects = (plan: Plan | undefined): string | undefined =>
  plan?.changes.filter(changesObject).map(objectName).sort().join();

/**
 * A pipeline plans the same changes at each push, so the newest verdict on them counts: an older approval neither
 * outweighs a rejection, nor serves once the changes have been applied. If no plan matches, the answer is about the
 * approved one that comes nearest. Undefined when none is approved.
 */
export async function clearByAnyApproval(attempt: Attempt): Promise<Clearance | Mismatch | undefined> {
  const { ledger, run, protections, read } = attempt;
  const fresh = await comparedPlan(ledger, run);
  let nearest: Mismatch | undefined;
  for (const id of reviewedRuns((await read()).tables, run.state, MAX_CANDIDATES)) {
    const reviewed = await runsOf(ledger).load(id);
    const { status } = await standingOf(ledger, reviewed, protections);
    if (status === 'pending' || status === 'closed') continue;
    const isApproved = status === 'approved';
    if (!isApproved && changedObjects(await completePlan(ledger, reviewed)) !== changedObjects(fresh.plan))
      continue;
    const differences = differencesFromApproved(await comparedPlan(ledger, reviewed), fresh);
    if (differences.length === 0) return spend(attempt, reviewed);
    if (isApproved && differences.length < (nearest?.differences.length ?? Infinity))
      nearest = { comparedWith: id, differences };
  }
  return nearest;
}
