import {
  partialRefreshInWords,
  type RunApproval,
  type RunChange,
  type RunDetail,
  type RunPlan,
  type RunSummary,
} from '#contract';
import { showObject } from './changes.js';
import { table } from './table.js';
import { showTime } from './terminal.js';

const SHORT_LENGTH = 8;

/** Commands take the start of an id. */
export function shortId(id: string | undefined): string | undefined {
  return id?.slice(0, SHORT_LENGTH);
}

export function showStatus({ status, needsRecovery, stale }: RunSummary): string {
  if (stale) return `${status}, stale`;
  return needsRecovery ? `${status}, needs recovery` : status;
}

function showDuration({ durationMs }: RunSummary): string | undefined {
  if (durationMs === undefined) return undefined;
  const seconds = Math.round(durationMs / 1000);
  return seconds < 60 ? `${(durationMs / 1000).toFixed(1)}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

/** One name when one actor did it all. */
export function showActors(run: RunSummary): string {
  const { actor, planner, approver, approvers, overridden, verdicts, applier } = run;
  const steps = Object.entries({
    planned: planner,
    [overridden ? 'overrode' : 'approved']: (approvers ?? verdicts?.approved)?.join(' and ') || approver,
    rejected: verdicts?.rejected.join(' and '),
    applied: applier,
  }).filter(([, by]) => by);
  if (!verdicts && steps.every(([, by]) => by === actor)) return overridden ? `${actor} (override)` : actor;
  return steps.map(([step, by]) => `${by} ${step}`).join(', ');
}

export function showCommit(git: RunSummary['git']): string | undefined {
  return (
    git &&
    [
      shortId(git.commit),
      git.branch && `on ${git.branch}`,
      git.unchecked ? `(${git.unchecked} unchecked)` : git.dirty && '(dirty)',
    ]
      .filter(Boolean)
      .join(' ')
  );
}

function showApproval({ time, actor, how, original }: RunApproval): string {
  if (original) return `${showApproval(original)}, in run ${original.run}`;
  if (how === 'no-changes') return 'not asked for, as the plan proposed nothing';
  return `${showTime(time)} by ${actor} (${how})`;
}

function showApproved({ approval, approvers, approvedIn }: RunDetail): string | undefined {
  if (!approval || !approvers) return approval && showApproval(approval);
  return `by ${approvers.join(' and ')}, in run ${approvedIn}`;
}

function showApplied({ applier, appliedFrom }: RunSummary): string | undefined {
  return (
    applier && [`by ${applier}`, appliedFrom && `from ${showCommit(appliedFrom)}`].filter(Boolean).join(', ')
  );
}

function nextCommand(run: RunDetail): string | undefined {
  if (run.needsRecovery) return `tfledger recover ${run.id}`;
  if (!run.resumedBy && run.changesLeft === 0 && !run.effects?.outputs) return undefined;
  const { id, status } = run.resumedBy ?? run;
  return run.approval && status !== 'succeeded' && status !== 'running' ? `tfledger resume ${id}` : undefined;
}

export function showRunFacts(run: RunDetail): string[] {
  const { plan, effects, engine, jobs } = run;
  const providers = jobs
    .at(-1)
    ?.providers.map(({ source, version }) => `${source.split('/').at(-1)} ${version}`);
  const facts = {
    Run: run.id,
    State: run.state,
    Location: jobs.at(-1)?.mirror?.location,
    Unit: jobs.at(-1)?.terragrunt?.unit,
    Command: [run.command, ...(jobs.at(-1)?.args ?? []), !run.recorded && '(not recorded)']
      .filter(Boolean)
      .join(' '),
    Status: showStatus(run),
    Started: `${showTime(run.startedAt)} by ${run.actor}`,
    [run.endedAt ? 'Ended' : 'Last seen']: showTime(run.endedAt ?? run.lastSeenAt),
    Took: showDuration(run),
    Commit: showCommit(run.git) ?? (run.appliedFrom && 'not known for this plan'),
    'CI job': run.ciUrl,
    Engine: engine && [engine.name, engine.version].filter(Boolean).join(' '),
    Providers: providers?.join(', '),
    Plan: effects && effects.text + (plan ? `, from version ${plan.version}` : ''),
    Refresh: plan?.partial && partialRefreshInWords(plan.partial),
    Planned: plan && (run.planner ? `by ${run.planner}` : 'outside the ledger'),
    Approved: showApproved(run),
    Applied: showApplied(run),
    Resumes: run.resumes,
    Resumed: run.resumedBy && `by run ${run.resumedBy.id} (${run.resumedBy.status})`,
    Versions: run.versions.join(', '),
    Next: nextCommand(run),
  };
  return Object.entries(facts).flatMap(([name, text]) => (text ? [`${`${name}:`.padEnd(11)}${text}`] : []));
}

export function showWhy({ action, reason, replacePaths, movedFrom, importing }: RunChange): string {
  const words = reason?.replace(/^[a-z]+_(because_)?/, '').replaceAll('_', ' ');
  const cause = words && (replacePaths.length > 0 ? `${words}: ${replacePaths.join(', ')}` : words);
  const kept = action === 'forget' && 'not destroyed';
  return [cause, kept, movedFrom && `moved from ${movedFrom}`, importing && 'imported']
    .filter(Boolean)
    .join('; ');
}

/** Objects, outputs, actions and what the refresh found. Empty when there is none of them. */
export function showPlannedChanges(changes: readonly RunChange[], plan: RunPlan | undefined): string[] {
  const { outputs = [], actions = [], drift = [] } = plan ?? {};
  const rows = [
    ...changes.map((change) => [change.action, showObject(change), showWhy(change)]),
    ...outputs.map(({ name, action }) => [action, `output.${name}`, '']),
    ...actions.map(({ address, triggeredBy }) => [
      'invoke',
      address,
      triggeredBy && `triggered by ${triggeredBy}`,
    ]),
    ...drift.map((object) => [
      'refresh',
      showObject(object),
      object.action === 'delete' ? 'gone' : 'differs from state',
    ]),
  ];
  if (rows.length === 0) return [];
  return table(rows, '', { PLANNED: (row) => row[0], OBJECT: (row) => row[1], WHY: (row) => row[2] });
}
