import { ANY_APPROVED, notApproved, type RunDetail } from '#contract';
import { isDuration, LedgerError, parseDurationMs } from '#core';
import { announceRun } from '../announce-run.js';
import { applyPlan } from '../apply-plan.js';
import { withPlanVariables } from '../directory/plan-variables.js';
import { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';
import { makePlan } from '../make-plan.js';
import { notify, type RunSettings } from '../settings.js';
import { withJob, type JobOutcome } from '../with-job.js';
import { sameRequest, type SameRequest } from './same-request.js';
import { summaryOfState, waitForTurn } from './turn.js';

const DEFAULT_WAIT = '1h';
/** Each is lost to another apply, so this is about how many may wait for one state. */
const MAX_TURNS = 10;

/** The server decides again later. This spares a plan that could not be applied. */
async function approvedRun({ ledger: { client, state } }: RunSettings, id: string): Promise<RunDetail> {
  const review = await client.review.get(id);
  if (review.state !== state) {
    throw new LedgerError(
      'invalid',
      'other_state',
      `The run belongs to ${review.state}, and this is ${state}.`,
      {
        remedy: 'Apply it in its own directory, or name that with -chdir=DIR.',
      },
    );
  }
  if (review.status === 'approved') return client.runs.get(review.run);
  const rejecters = review.verdicts.filter(({ verdict }) => verdict === 'rejected').map(({ actor }) => actor);
  throw notApproved({ ...review, rejecters, closed: review.cannotApprove });
}

async function planAndApply(job: Job, { args: given, typed }: SameRequest): Promise<JobOutcome> {
  announceRun(job, `Recording run ${job.recording.session.id}.`);
  const repeated = typed ? (await withPlanVariables(job, typed, EngineArguments.parse([]))).words() : [];
  const args = given.plus(...repeated);
  const result = await makePlan(job, args.without('auto-approve', 'suppress-forget-errors'));
  if (!result.ok) return { outcome: 'failed', exitCode: result.exitCode };
  if (result.hasChanges || job.settings.approved !== ANY_APPROVED)
    return applyPlan(job, result, args, 'reviewed');
  notify(job.settings, 'There is nothing to apply, so no approval is spent.');
  return { outcome: 'succeeded', exitCode: 0 };
}

/** Whether another apply came between the run's plan and its lock, so that it did nothing and has its approval back. */
async function wasOvertaken(settings: RunSettings, id: string): Promise<boolean> {
  const { runs, review } = settings.ledger.client;
  const { approvedIn, versions, plan } = await runs.get(id);
  if (approvedIn === undefined || versions.length > 0) return false;
  const hasMoved = (await summaryOfState(settings)).version !== plan?.version;
  return hasMoved && (await review.get(approvedIn)).status === 'approved';
}

/** `tfledger apply --approved`. Resolves with the exit code. */
export async function applyApproved(
  located: RunSettings,
  named: string,
  given: EngineArguments,
): Promise<number> {
  const run = named === ANY_APPROVED ? undefined : await approvedRun(located, named);
  // A plan that reads other objects than the approved one did may find other changes.
  const quick = located.quick ?? (run && run.plan?.partial?.by === 'quick');
  const settings = { ...located, quick, approved: run?.id ?? ANY_APPROVED };
  const asked = EngineArguments.parse(['-input=false', `-lock-timeout=${DEFAULT_WAIT}`, ...given.words()]);
  const request = run ? await sameRequest(settings, run, asked) : { args: asked };
  const { args, typed } = request;
  const timeout = args.values('lock-timeout').at(-1) ?? '';
  const job = {
    command: args.isOn('destroy') ? ('destroy' as const) : ('apply' as const),
    args,
    mayBeQuick: true,
    repeatedVariables: typed?.variables.map(({ name }) => name),
  };
  for (let turn = 1; ; turn++) {
    // The engine judges a timeout that we cannot read.
    if (isDuration(timeout) && args.isOn('lock', true)) await waitForTurn(settings, parseDurationMs(timeout));
    const { outcome, exitCode, runId } = await withJob(settings, job, (started) =>
      planAndApply(started, request),
    );
    if (outcome !== 'failed' || !runId || turn === MAX_TURNS || !(await wasOvertaken(settings, runId)))
      return exitCode;
    notify(settings, 'Another apply came first, and this one changed nothing. Planning again.');
  }
}
