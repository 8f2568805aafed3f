import { cursorNumber, mapPage, pageOf, type Paging } from '#bus';
import type { Page, RunAttempt } from '#contract';
import { isMutation, type AttemptFailed, type RunRecord } from '#recording';
import type { Reader } from '#redaction';
import { callsOf, diagnosticsOf, isUnmarked, type RecordedCall } from './calls.js';
import { RunView } from './run-view.js';

type Ending = Extract<RunRecord, { type: 'AttemptFailed' | 'CallSucceeded' | 'WaitStarted' }>;

interface Attempt {
  readonly call: RecordedCall;
  readonly record: Ending;
  readonly attempt: number;
  /** When the series of tries that it belongs to began. */
  readonly since: number;
}

/** Only what came before an attempt decides its number, so that the list only ever grows at its end. */
function attemptsOf(call: RecordedCall): Attempt[] {
  const attempts: Attempt[] = [];
  let [since, isWaiting] = [call.start.at, false];
  for (const record of call.rest) {
    if (record.type === 'AttemptFailed') {
      attempts.push({ call, record, attempt: record.attempt, since });
    } else if (record.type === 'WaitPolled') {
      since = record.at;
    } else if (!isWaiting && (record.type === 'CallSucceeded' || record.type === 'WaitStarted')) {
      if (attempts.length > 0 || isMutation(call.start.operation))
        attempts.push({ call, record, attempt: attempts.length + 1, since });
      [since, isWaiting] = [record.at, true];
    }
  }
  return attempts;
}

function attemptView(view: RunView, { call, record, attempt, since }: Attempt): Omit<RunAttempt, 'cursor'> {
  const { start, phase } = call;
  const failed: AttemptFailed | undefined = record.type === 'AttemptFailed' ? record : undefined;
  return {
    call: start.call,
    phase,
    operation: failed?.operation ?? start.operation,
    resourceType: start.resourceType,
    address: start.address,
    attempt,
    outcome: failed ? 'failed' : 'succeeded',
    endedAt: new Date(record.at).toISOString(),
    elapsedMs: record.at - since,
    retryable: failed?.retryable,
    rule: failed?.rule,
    delayMs: failed?.delayMs,
    returnedObject: Boolean(record.object?.value),
    withheld: !view.knowsVariables || isUnmarked(view, call),
    diagnostics: diagnosticsOf(view, call, record),
  };
}

export async function listAttempts(
  reader: Reader,
  query: Paging & { readonly id: string },
): Promise<Page<RunAttempt>> {
  const view = await RunView.open(reader, query.id);
  const byRecord = new Map<RunRecord, Attempt>(
    callsOf(view.records)
      .flatMap(attemptsOf)
      .map((attempt) => [attempt.record, attempt]),
  );
  const after = cursorNumber(query);
  const attempts = view.records.flatMap((record, index) => {
    const attempt = byRecord.get(record);
    return attempt && index >= after ? [{ attempt, cursor: String(index + 1) }] : [];
  });
  return mapPage(
    pageOf(attempts, query, ({ cursor }) => cursor),
    ({ attempt, cursor }) => ({ cursor, ...attemptView(view, attempt) }),
  );
}
