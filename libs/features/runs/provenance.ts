import type { RunSummary } from '#contract';
import type { Recorded } from '#core';
import type { RunEvent } from './domain/events.js';
import type { Clearance } from './domain/review-events.js';

type Approval = Pick<RunSummary, 'approver' | 'approvers' | 'approvedIn' | 'overridden'>;

/** Who took each step of a run, and from which checkout. */
export interface Provenance
  extends Approval, Pick<RunSummary, 'planner' | 'applier' | 'git' | 'appliedFrom'> {
  /** The approval that it will have, if it goes on to apply. */
  readonly cleared?: Approval;
  /** Whether a later job took up its saved plan. */
  readonly continued?: boolean;
}

/** The other runs that a run's approval may rest on. */
export interface EarlierRuns {
  /** The one that saved the plan file, if the ledger saw that. */
  readonly madePlan: () => Provenance | undefined;
  readonly resumed: () => Provenance | undefined;
}

function approvalOf({ how, run, approvers }: Clearance): Approval | undefined {
  const actors = approvers.map(({ actor }) => actor);
  if (how === 'approved') return { approver: actors[0], approvers: actors, approvedIn: run };
  return how === 'overridden' ? { approver: actors[0], overridden: true } : undefined;
}

export function provenanceAfter(
  before: Provenance,
  event: Recorded<RunEvent>,
  earlier: EarlierRuns,
): Provenance {
  const { actor } = event;
  if (event.type === 'RunStarted') return { planner: actor, git: event.data.git };
  if (event.type === 'RunContinued') return { ...before, continued: true, appliedFrom: event.data.git };
  if (event.type === 'ApplyStarted') return { ...before, applier: actor };
  if (event.type === 'ApplyCleared') return { ...before, cleared: approvalOf(event.data) };
  if (event.type !== 'PlanApproved') return before;

  const { how } = event.data;
  if (how === 'no-changes') return { ...before, ...before.cleared };
  if (how === 'resumed') {
    const { approver, approvers, approvedIn, overridden } = before.cleared ?? earlier.resumed() ?? {};
    return { ...before, approver, approvers, approvedIn, overridden };
  }
  const approval = before.cleared ?? { approver: actor };
  if (how !== 'saved-plan' || before.continued) return { ...before, ...approval };
  // The run began with a plan that was made elsewhere, so its own checkout says nothing of what is applied.
  const { planner, git } = earlier.madePlan() ?? {};
  return { planner, git, ...approval, appliedFrom: before.appliedFrom ?? before.git };
}

function checkoutName({ commit, branch }: NonNullable<Provenance['git']>): string {
  return commit.slice(0, 8) + (branch ? ` on ${branch}` : '');
}

/** For a job that is about to apply a saved plan from the checkout `here`. */
export function commitWarning(madePlan: Provenance | undefined, here: Provenance['git']): string | undefined {
  if (!here || madePlan?.git?.commit === here.commit) return undefined;
  if (!madePlan)
    return 'The ledger did not see this plan being made, so versions and blame will name no commit for it. Save plans with "tfledger plan -out".';
  if (!madePlan.git)
    return `This plan was made without a commit, so versions and blame will name none, and not ${checkoutName(here)}.`;
  return (
    `This plan was made from commit ${checkoutName(madePlan.git)}, but ${checkoutName(here)} is checked out. ` +
    "The plan's configuration is what is applied, and versions and blame will name the plan's commit."
  );
}
