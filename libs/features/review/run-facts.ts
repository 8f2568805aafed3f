import { LedgerError } from '#core';
import { runsOf, type LoadedRun, type RecordedPlan } from '#features/runs';
import type { ComparedPlan, RunContext } from '#recording';
import type { Ledger } from '#store';
import { PlanFile, type Plan } from '#terraform';

/** What a review needs of a run's events. */
export interface RunFacts {
  readonly command?: string;
  readonly git: RunContext['git'];
  readonly resumes?: string;

  readonly planner: string;
  readonly recorded?: RecordedPlan;
}

export async function factsOf(ledger: Ledger, run: LoadedRun): Promise<RunFacts> {
  const { events } = await runsOf(ledger).history(run);
  const started = events.find((event) => event.type === 'RunStarted');
  const { command, git, resumes } = started?.data ?? {};
  return {
    ...{ command, git, resumes },
    planner: started?.actor ?? run.head.job.actor,
    recorded: events.findLast((event) => event.type === 'PlanRecorded')?.data,
  };
}

/** Undefined unless it is complete. Nothing in it is redacted. */
export async function completePlan(ledger: Ledger, { head }: LoadedRun): Promise<Plan | undefined> {
  const json = head.artifacts['plan-json'];
  const plan = json && (await runsOf(ledger).plan(json));
  return plan?.errored === false ? plan : undefined;
}

export async function comparedPlan(ledger: Ledger, run: LoadedRun): Promise<ComparedPlan> {
  const [{ git, recorded }, plan] = [await factsOf(ledger, run), await completePlan(ledger, run)];
  if (!plan || !recorded) throw new LedgerError('conflict', 'no_plan', `Run ${run.id} has no complete plan.`);
  const file = run.head.artifacts['plan-file'];
  const { records } = await runsOf(ledger).history(run);
  return {
    plan,
    file: file && PlanFile.open(await ledger.vaults.get(file)),
    files: records.findLast((record) => record.type === 'PlanRecorded')?.files,
    mode: recorded.mode,
    cleanCommit: git?.dirty === false ? git.commit : undefined,
  };
}
