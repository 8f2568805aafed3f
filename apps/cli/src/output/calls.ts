import { isDeepStrictEqual } from 'node:util';
import type { RunCall } from '#contract';
import type { Diagnostic } from '#recording';
import { indented, showDiagnostic, showJson } from './blocks.js';
import { showObject } from './changes.js';
import { table } from './table.js';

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

/** One call, with what was sent and answered. */
export function showCall(call: RunCall): string[] {
  const { request, attempts, wait, rules } = call;
  const diagnostics = (found: readonly Diagnostic[]): string[] =>
    found.flatMap(showDiagnostic).map((line) => `    ${line}`);
  const repeatsLastAttempt = isDeepStrictEqual(call.diagnostics, attempts.at(-1)?.diagnostics);
  return [
    showCallLine(call),
    ...(call.withheld
      ? indented(
          `Its values are withheld, as ${call.discarded ? 'its plan was discarded, and only that could' : 'the run has no complete plan to'} say which are secret.`,
        )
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
