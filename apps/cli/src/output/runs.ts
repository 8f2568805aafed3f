import type { RunApproval, RunChange, RunDetail, RunSummary } from '#contract';
import { showObject } from './changes.js';
import { table } from './table.js';
import { showTime } from './terminal.js';

const SHORT_LENGTH = 8;

/** Commands take the start of an id. */
export function shortId(id: string | undefined): string | undefined {
  return id?.slice(0, SHORT_LENGTH);
}

export function showStatus({ status, needsRecovery }: RunSummary): string {
  return needsRecovery ? `${status}, needs recovery` : status;
}

export function showCounts({ changes }: RunSummary): string | undefined {
  const counts = Object.entries(changes ?? {}).map(([action, count]) => `${count} ${action}`);
  return changes && (counts.join(', ') || 'no changes');
}

export function showCommit({ git }: RunSummary): string | undefined {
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
  return `${showTime(time)} by ${actor} (${how})`;
}

export function showRunFacts(run: RunDetail): string[] {
  const { approval, plan, engine, jobs } = run;
  const providers = jobs
    .at(-1)
    ?.providers.map(({ source, version }) => `${source.split('/').at(-1)} ${version}`);
  const facts = {
    Run: run.id,
    State: run.state,
    Command: [run.command, ...(jobs.at(-1)?.args ?? []), !run.recorded && '(not recorded)']
      .filter(Boolean)
      .join(' '),
    Status: showStatus(run),
    Started: `${showTime(run.startedAt)} by ${run.actor}`,
    [run.endedAt ? 'Ended' : 'Last seen']: showTime(run.endedAt ?? run.lastSeenAt),
    Commit: showCommit(run),
    'CI job': run.ciUrl,
    Engine: engine && [engine.name, engine.version].filter(Boolean).join(' '),
    Providers: providers?.join(', '),
    Plan: plan && (plan.errored ? 'failed' : `${showCounts(run)}, from version ${plan.version}`),
    Approved: approval && showApproval(approval),
    Resumes: run.resumes,
    Versions: run.versions.join(', '),
    Next: run.needsRecovery
      ? `tfledger recover ${run.id}`
      : approval && run.status !== 'succeeded' && run.status !== 'running' && `tfledger resume ${run.id}`,
  };
  return Object.entries(facts).flatMap(([name, text]) => (text ? [`${`${name}:`.padEnd(11)}${text}`] : []));
}

function showWhy({ reason, replacePaths, movedFrom, importing }: RunChange): string {
  const words = reason?.replace(/^[a-z]+_(because_)?/, '').replaceAll('_', ' ');
  const cause = words && (replacePaths.length > 0 ? `${words}: ${replacePaths.join(', ')}` : words);
  return [cause, movedFrom && `moved from ${movedFrom}`, importing && 'imported'].filter(Boolean).join('; ');
}

export function showPlannedChanges(changes: readonly RunChange[]): string[] {
  return table(changes, 'No changes were planned.', {
    PLANNED: (change) => change.action,
    OBJECT: showObject,
    WHY: showWhy,
  });
}
