import type { RunApproval, RunDetail, RunJob, RunPlan, RunSummary } from '#contract';
import { Remainder, type PartialRefresh, type RunContext } from '#recording';
import type { Reader } from '#redaction';
import type { Ledger } from '#store';
import { reportedCycle } from '#terraform';
import { listEffects } from './effects.js';
import { findRun, lastResume } from './list-runs.js';
import { replayObstacle } from './replay-obstacle.js';
import { runDiagnostics } from './run-diagnostics.js';
import { runsOf } from './run-streams.js';
import { RunView } from './run-view.js';

function changesLeft({ run: { head }, plan, records, isLive }: RunView, run: RunSummary): number | undefined {
  if (!head.base || !plan || isLive) return undefined;
  return new Remainder({ run, plan, records, tapped: head.job.tapped }).changes.length;
}

export async function showRun(reader: Reader, query: { readonly id: string }): Promise<RunDetail> {
  const summary = findRun(reader, query.id);
  if (!summary.recorded) return { ...summary, jobs: [], diagnostics: [], cycles: [], callCount: 0 };
  const view = await RunView.open(reader, summary.id);
  const { run } = view;
  const diagnostics = runDiagnostics(view);
  const resume = lastResume(reader, summary);
  return {
    ...summary,
    jobs: await reader.inspect((ledger) => jobsOf(ledger, view)),
    plan: planOf(view),
    approval: await reader.inspect((ledger) => approvalOf(ledger, summary.state, view.events)),
    resumedBy: resume && { id: resume.id, status: resume.status },
    changesLeft: changesLeft(view, summary),
    unreplayable: replayObstacle(view),
    diagnostics,
    cycles: diagnostics
      .map(({ summary }) => reportedCycle(summary))
      .filter((members) => members !== undefined),
    callCount: view.records.filter(({ type }) => type === 'CallStarted').length,
    exitCode: run.head.ending?.exitCode,
  };
}

/** A run can only name one that began before it, so the chain ends. */
async function approvalOf(
  ledger: Ledger,
  state: string,
  events: RunView['events'],
): Promise<RunApproval | undefined> {
  const event = events.findLast((candidate) => candidate.type === 'PlanApproved');
  if (!event) return undefined;
  const clearance = events.findLast((candidate) => candidate.type === 'ApplyCleared')?.data;
  const { actor, time } = (clearance?.how === 'approved' && clearance.approvers[0]) || event;
  const own = { actor, time, how: event.data.how };
  const resumes = events.find((candidate) => candidate.type === 'RunStarted')?.data.resumes;
  const earlier = own.how === 'resumed' && resumes ? await runsOf(ledger).find(resumes) : undefined;
  if (earlier?.head.state !== state) return own;
  const approval = await approvalOf(ledger, state, (await runsOf(ledger).history(earlier)).events);
  return { ...own, original: approval && (approval.original ?? { ...approval, run: earlier.id }) };
}

async function jobsOf(ledger: Ledger, view: RunView): Promise<RunJob[]> {
  const jobs: RunJob[] = [];
  for (const event of view.events) {
    if (event.type !== 'RunStarted' && event.type !== 'RunContinued') continue;
    const context = JSON.parse((await ledger.vaults.get(event.data.context)).toString()) as RunContext;
    jobs.push({
      ...context,
      args: context.args.map((arg) => view.redactor.text(arg)),
      actor: event.actor,
      startedAt: event.time,
    });
  }
  return jobs;
}

/** A record may hold more than was checked. */
function partialOf(partial: PartialRefresh): PartialRefresh {
  const { by, editedSince, objects, unread, neverSeen, oldestSeen, newestSeen } = partial;
  return { by, editedSince, objects, unread, neverSeen, oldestSeen, newestSeen };
}

function planOf({ events, records, plan }: RunView): RunPlan | undefined {
  const event = events.findLast((candidate) => candidate.type === 'PlanRecorded');
  const record = records.findLast((candidate) => candidate.type === 'PlanRecorded');
  if (!event || !record) return undefined;
  const { mode, refreshed, partial, targets, excludes = [] } = record;
  const { version } = event.data;
  return {
    mode,
    refreshed,
    partial: partial && partialOf(partial),
    targets,
    excludes,
    version,
    errored: plan?.errored ?? true,
    ...listEffects(plan),
  };
}
