import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic, RunApproval, RunCall, RunChange, RunDetail, RunSummary } from '#api';
import { isJsonObject, stringifyJson, type JsonValue } from '#core';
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
    [shortId(git.commit), git.branch && `on ${git.branch}`, git.dirty && '(dirty)'].filter(Boolean).join(' ')
  );
}

export function indented(text: string, margin = '    '): string[] {
  return text.split(/\r?\n/).map((line) => margin + line);
}

export function showDiagnostic({ severity, summary, detail, address }: Diagnostic): string[] {
  const heading = `${severity === 'error' ? 'Error' : 'Warning'}${address ? ` in ${address}` : ''}: ${summary}`;
  return [...indented(heading, ''), ...(detail ? indented(detail) : [])];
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

function showSubject({ address, deposed, resourceType }: RunCall): string | undefined {
  return address === undefined ? resourceType : showObject({ address, deposed });
}

function showProvider({ provider, alias }: RunCall): string {
  return [provider.split('/').at(-1), alias].filter(Boolean).join('.');
}

function showOutcome({ status, attemptCount, wait, rules }: RunCall): string {
  const extras = [
    attemptCount > 1 && `${attemptCount} attempts`,
    wait && `${wait.polls} polls`,
    ...new Set(rules.map(({ rule }) => rule)),
  ];
  return [status, ...extras].filter(Boolean).join(', ');
}

const CALL_COLUMNS = {
  CALL: (call: RunCall) => call.call,
  PHASE: (call: RunCall) => call.phase,
  OPERATION: (call: RunCall) => (call.operation === 'other' ? call.method : call.operation),
  OBJECT: showSubject,
  PROVIDER: showProvider,
  TOOK: ({ durationMs }: RunCall) => (durationMs === undefined ? undefined : `${durationMs} ms`),
  OUTCOME: showOutcome,
};

export function showCalls(calls: readonly RunCall[]): string[] {
  return table(calls, 'No such calls.', CALL_COLUMNS);
}

export function showCallLine(call: RunCall): string {
  return Object.values(CALL_COLUMNS)
    .map((read) => read(call))
    .filter((cell) => cell !== undefined)
    .join('  ');
}

/** Leaves out the attributes that are null, which are most. */
export function showJson(heading: string, value: JsonValue | undefined): string[] {
  if (value === undefined || value === null) return [];
  const shown = isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null))
    : value;
  return indented(`${heading}: ${stringifyJson(shown, '  ')}`);
}

/** One call, with what was sent and answered. */
export function showCall(call: RunCall): string[] {
  const { request, attempts, wait, rules } = call;
  const diagnostics = (found: readonly Diagnostic[]): string[] =>
    found.flatMap(showDiagnostic).map((line) => `    ${line}`);
  const repeatsLastAttempt = isDeepStrictEqual(call.diagnostics, attempts.at(-1)?.diagnostics);
  return [
    showCallLine(call),
    ...(call.withheld
      ? indented('Its values are withheld, as the run has no complete plan to say which are secret.')
      : []),
    ...showJson('Prior', request?.prior),
    ...showJson('Configured', request?.config),
    ...showJson('Planned', request?.planned),
    ...showJson('Import id', request?.importId),
    ...showJson('Write-only', request?.writeOnly?.join(', ')),
    ...attempts.flatMap(({ attempt, operation, retryable, rule, delayMs, diagnostics: errors }) => [
      `    Attempt ${attempt}${operation === call.operation ? '' : ' of a poll'}: ${[retryable ? 'retryable' : 'not retryable', rule, delayMs !== undefined && `waited ${delayMs} ms`].filter(Boolean).join(', ')}`,
      ...diagnostics(errors),
    ]),
    ...(call.attemptCount > 1 && call.status === 'succeeded'
      ? [`    Attempt ${call.attemptCount}: succeeded`]
      : []),
    ...(wait?.fields ?? []).map(
      ({ path, pattern, seen }) =>
        `    Waited for ${path} to match ${pattern}; last seen: ${seen ?? '(absent)'}`,
    ),
    ...rules.map(({ rule, path }) => `    Rule ${rule} changed ${path}`),
    ...rules.flatMap(({ original }) => showJson("The provider's own answer", original)),
    ...showJson('Answered', call.response),
    ...(repeatsLastAttempt ? [] : diagnostics(call.diagnostics)),
  ];
}
