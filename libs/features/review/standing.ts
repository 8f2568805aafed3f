import type { ReviewStatus } from '#contract';
import { runsOf, type LoadedRun } from '#features/runs';
import type { Ledger } from '#store';
import type { SavedProtection } from './domain/protections.js';
import { hasGivenBack } from './domain/spending.js';
import { missingApprovals, type Panel } from './domain/verdicts.js';
import { completePlan, factsOf } from './run-facts.js';

const REVIEWED_COMMANDS: readonly (string | undefined)[] = ['plan', 'apply', 'destroy'];

/** Where a run's plan stands. */
export interface Standing {
  readonly status: ReviewStatus;
  readonly panel: Panel;
  readonly missing: readonly string[];
  readonly spentBy?: string;
  /** Why it takes no verdict. */
  readonly closed?: string;
}

/** The run that has something now: the last that took it, unless that gave it back. */
export async function holderAmong(ledger: Ledger, taker: string | undefined): Promise<string | undefined> {
  if (taker === undefined) return undefined;
  return hasGivenBack((await runsOf(ledger).load(taker)).head, ledger.clock()) ? undefined : taker;
}

export async function standingOf(
  ledger: Ledger,
  run: LoadedRun,
  protections: readonly SavedProtection[],
): Promise<Standing> {
  const { command, planner } = await factsOf(ledger, run);
  const { verdicts = [], base, ending, continued } = run.head;
  const nothing = { panel: { protections, planner }, missing: [] };
  const closed = (why: string): Standing => ({ ...nothing, status: 'closed', closed: why });

  const spentBy = await holderAmong(ledger, run.head.spentBy);
  if (spentBy)
    return { ...nothing, status: 'spent', spentBy, closed: `Run ${spentBy} has spent its approval.` };
  if (base && run.head.spentBy === undefined) return closed('Its apply has already started.');
  if (!REVIEWED_COMMANDS.includes(command)) return closed('It proposes nothing to apply.');
  // Until then its runner could replace the plan that was read.
  if (!ending && !continued) return closed('It has not ended.');
  if (!(await completePlan(ledger, run))) return closed('It has no complete plan.');
  if (verdicts.some(({ approves }) => !approves)) return { ...nothing, status: 'rejected' };
  const missing = missingApprovals(nothing.panel, verdicts);
  return { ...nothing, missing, status: missing.length > 0 ? 'pending' : 'approved' };
}
