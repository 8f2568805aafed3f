import { cursorNumber, mapPage, pageOf, type Paging } from '#bus';
import type { CallQuery, CallStatus, Page, RunCall } from '#contract';
import {
  isMutation,
  type CallAnswer,
  type CallStarted,
  type Diagnostic,
  type RecordedValue,
  type RunPhase,
  type RunRecord,
} from '#recording';
import type { Reader, Shown, ShownValue } from '#redaction';
import { fieldPathOf, printFieldPath } from '#terraform';
import { RunView } from './run-view.js';

/** The records of one call. */
export interface RecordedCall {
  readonly start: CallStarted;
  readonly phase: RunPhase;
  /** The number of its first or its last record, plus one. */
  cursor: number;
  readonly rest: RunRecord[];
  /** It was made for a quick plan that was thrown away. */
  discarded?: true;
}

export function callsOf(records: readonly RunRecord[], byChange = false): RecordedCall[] {
  const calls = new Map<number, RecordedCall>();
  let phase: RunPhase = 'plan';
  records.forEach((record, index) => {
    if (record.type === 'ApplyStarted') phase = 'apply';
    else if (record.type === 'PlanDiscarded') for (const call of calls.values()) call.discarded = true;
    else if (record.type === 'CallStarted')
      calls.set(record.call, { start: record, phase, cursor: index + 1, rest: [] });
    else if ('call' in record) {
      const call = calls.get(record.call);
      call?.rest.push(record);
      if (call && byChange) call.cursor = index + 1;
    }
  });
  return [...calls.values()].sort((a, b) => a.cursor - b.cursor);
}

export function isNotable({ start, rest, discarded }: RecordedCall): boolean {
  // These are ours, and no part of the apply. A lookup tries several ways, and most of them fail.
  if (discarded || ['lookup', 'read-back', 'verify'].includes(start.operation)) return false;
  return isMutation(start.operation) || rest.some(({ type }) => type !== 'CallSucceeded');
}

function matches(recorded: RecordedCall, { address, call, notable }: CallQuery): boolean {
  const { start } = recorded;
  if ((address ?? start.address) !== start.address || (call ?? start.call) !== start.call) return false;
  return !notable || isNotable(recorded);
}

export async function listCalls(
  reader: Reader,
  query: CallQuery & Paging & { readonly id: string },
): Promise<Page<Shown<RunCall>>> {
  const view = await RunView.open(reader, query.id);
  const after = cursorNumber(query);
  const calls = callsOf(view.records, query.byChange).filter(
    (call) => call.cursor > after && matches(call, query),
  );
  return mapPage(
    pageOf(calls, query, (call) => call.cursor),
    (call) => callView(view, call),
  );
}

const time = (at: number): string => new Date(at).toISOString();

export function statusOf({ start, rest }: RecordedCall, isLive: boolean): CallStatus {
  const lost = isMutation(start.operation) ? 'in-doubt' : 'failed';
  for (const record of rest) {
    if (record.type === 'CallSucceeded') return 'succeeded';
    if (record.type === 'CallFailed')
      return ({ error: 'failed', 'no-answer': lost, 'not-sent': 'not-sent' } as const)[record.reason];
  }
  if (rest.some(({ type }) => type === 'WaitStarted')) return isLive ? 'waiting' : 'succeeded';
  if (isLive) return 'running';
  return rest.at(-1)?.type === 'AttemptFailed' ? 'failed' : lost;
}

function attemptCount({ start, rest }: RecordedCall): number {
  if (isMutation(start.operation)) return 1 + rest.filter(({ type }) => type === 'AttemptStarted').length;
  const failures = rest.filter(({ type }) => type === 'AttemptFailed').length;
  return rest.some((record) => record.type === 'CallFailed' && record.reason === 'error')
    ? Math.max(failures, 1)
    : failures + 1;
}

/** The plan that is kept may lack an object of a discarded one, and so its marks. A read shows only what the state may. */
export function isUnmarked({ revealed }: RunView, { start, discarded }: RecordedCall): boolean {
  return !revealed && discarded === true && start.method !== 'ReadResource';
}

export function diagnosticsOf(
  view: RunView,
  call: RecordedCall,
  answer: CallAnswer | undefined,
): Diagnostic[] {
  return view.knowsVariables && !isUnmarked(view, call)
    ? (answer?.diagnostics ?? []).map((diagnostic) => view.diagnostic(diagnostic))
    : [];
}

export function callView(view: RunView, recorded: RecordedCall): Shown<RunCall> {
  const { start, phase, rest, discarded } = recorded;
  const withheld = !view.knowsValues || isUnmarked(view, recorded);
  const value = (given: RecordedValue | undefined): ShownValue | undefined =>
    withheld ? undefined : view.value(start, given);
  const { call, method, operation, provider, alias, resourceType, address, deposed } = start;
  const end = rest.find((record) => record.type === 'CallSucceeded' || record.type === 'CallFailed');
  const answer = end?.object ? end : rest.find((record) => record.type === 'WaitStarted');
  return {
    cursor: String(recorded.cursor),
    ...{ call, phase, method, operation, provider, alias, resourceType, address, deposed },
    status: statusOf(recorded, view.isLive),
    startedAt: time(start.at),
    durationMs: end && end.at - start.at,
    discarded,
    withheld,
    request: withheld ? undefined : requestView(view, start),
    response: value(answer?.object),
    diagnostics: diagnosticsOf(view, recorded, end),
    attemptCount: attemptCount(recorded),
    attempts: rest
      .filter((record) => record.type === 'AttemptFailed')
      .map((failed) => {
        const { attempt, at, retryable, rule, delayMs } = failed;
        return {
          attempt,
          operation: failed.operation ?? operation,
          endedAt: time(at),
          retryable,
          rule,
          delayMs,
          diagnostics: diagnosticsOf(view, recorded, failed),
        };
      }),
    wait: waitView(view, rest),
    rules: rest
      .filter((record) => record.type === 'RuleApplied')
      .map(({ rule, path, original }) => ({ rule, path, original: value(original) })),
  };
}

function requestView(view: RunView, start: CallStarted): Shown<RunCall>['request'] {
  if (!start.request) return undefined;
  const { prior, planned, config, importId } = start.request;
  return {
    prior: view.value(start, prior),
    planned: view.value(start, planned),
    config: view.value(start, config),
    importId: view.text(importId),
    writeOnly: start.writeOnly?.map(({ path }) => printFieldPath(fieldPathOf(path))),
  };
}

function waitView(view: RunView, records: readonly RunRecord[]): RunCall['wait'] {
  const started = records.find((record) => record.type === 'WaitStarted');
  if (!started) return undefined;
  const progress = records.filter((record) => 'fields' in record);
  return {
    startedAt: time(started.at),
    timeoutMs: started.timeoutMs,
    polls: progress.filter(({ type }) => type === 'WaitPolled').length,
    timedOut: progress.some(({ type }) => type === 'WaitTimedOut'),
    fields: (progress.at(-1)?.fields ?? []).map(({ path, pattern, seen, matched }) => ({
      path,
      pattern: view.redactor.text(pattern),
      seen: view.text(seen),
      matched,
    })),
  };
}
