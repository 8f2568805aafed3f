import { nonRetryable, retry, retryable, type FailedAttempt, type RetryOutcome } from '#core';
import { isMutation } from '#recording';
import { FIELDS, isNullValue, readDiagnostics, type ProtoMessage } from '#terraform';
import { classify, type Classification } from '../../rules/classify.js';
import type { RetryRule } from '../../rules/rules.js';
import type { Call, Interceptor, Next } from '../call.js';
import { nameOf, seconds, type RuleContext } from './context.js';

/** A provider's answer with an error in it. */
class Refused extends Error {
  constructor(
    readonly response: ProtoMessage,
    readonly verdict: Classification,
  ) {
    super('The provider answered with an error.');
  }
}

function outcomeOf(
  rules: readonly RetryRule[],
  call: Call,
  response: ProtoMessage,
): RetryOutcome<ProtoMessage> {
  const { operation, type, method, target } = call;
  const diagnostics = readDiagnostics(method, response);
  if (!diagnostics.some(({ severity }) => severity === 'error')) return { value: response };
  const returnedObject =
    isMutation(operation) && !isNullValue(response.message(FIELDS.ApplyResourceChange.response.newState));
  const verdict = classify(rules, { operation, type, address: target.address, diagnostics, returnedObject });
  const error = new Refused(response, verdict);
  return verdict.retryable ? retryable(error, verdict.policy) : nonRetryable(error);
}

/** The error itself is not quoted: it may hold a secret, and the engine shows the last one. */
function remarkOn(verdict: Classification, { attempt, delayMs, gaveUp }: FailedAttempt): string | undefined {
  if (!verdict.retryable) {
    return verdict.reason === 'object-exists'
      ? 'it is not repeated, because it returned an object'
      : undefined;
  }
  if (delayMs !== undefined) {
    return `attempt ${attempt + 1} of ${verdict.policy.attempts} follows in ${seconds(delayMs)}`;
  }
  const limit =
    gaveUp === 'timeout'
      ? 'the timeout is over'
      : gaveUp === 'stopped'
        ? 'the run is stopping'
        : 'no more are allowed';
  return `that was attempt ${attempt}, and ${limit}`;
}

async function withRetries(
  rules: readonly RetryRule[],
  context: RuleContext,
  call: Call,
  next: Next,
): Promise<ProtoMessage> {
  const { recorder, notify } = context;
  const { operation } = call;
  let last: Refused | undefined;

  const attempt = async (number: number): Promise<RetryOutcome<ProtoMessage>> => {
    if (last && isMutation(operation)) {
      const confirmed = recorder.confirm(call, { type: 'AttemptStarted', attempt: number });
      if (
        !(await confirmed.then(
          () => !call.stop.aborted,
          () => false,
        ))
      )
        throw last;
    }
    return outcomeOf(rules, call, await next(call));
  };
  const onFailure = async (failed: FailedAttempt): Promise<void> => {
    last = failed.failure.error as Refused;
    const { verdict, response } = last;
    const { rule, retryable } = verdict;
    const facts = { attempt: failed.attempt, operation, retryable, rule, delayMs: failed.delayMs };
    const record = { type: 'AttemptFailed', ...facts, ...recorder.answer(call, response) } as const;
    if (isMutation(operation)) await recorder.save(call, record);
    else recorder.note(call, record);
    const remark = remarkOn(verdict, failed);
    if (remark)
      notify(
        `${nameOf(call)}: ${operation === 'read-data' ? 'read' : operation} failed; ${remark} (${rule}).`,
      );
  };

  try {
    return await retry(attempt, { signal: call.stop, onFailure });
  } catch (error) {
    if (error instanceof Refused) return error.response;
    throw error;
  }
}

/** Repeats a call that the provider answered with an error. One that got no answer is in doubt, and never repeated. */
export function retrying(rules: readonly RetryRule[], context: RuleContext): Interceptor {
  return (call, next) => (call.operation === 'other' ? next(call) : withRetries(rules, context, call, next));
}
