import { isRetryFailure, misuse, type RetryFailure } from './failure.js';
import { DEFAULT_RETRY_POLICY, delayAfter, limitReached, type RetryPolicy } from './policy.js';

export type RetryOutcome<Value> = { readonly value: Value } | RetryFailure;

export interface FailedAttempt {
  /** Counts from 1. */
  readonly attempt: number;
  readonly failure: RetryFailure;
  /** The wait before the next attempt. Absent when none follows; `gaveUp` then says why. */
  readonly delayMs?: number;
  readonly gaveUp?: 'non-retryable' | 'attempts' | 'timeout' | 'stopped';
}

export interface RetryOptions extends Partial<RetryPolicy> {
  /** Ends a wait, and allows no further attempt. */
  readonly signal?: AbortSignal;
  /** Awaited after each failed attempt, before the wait. */
  readonly onFailure?: (failed: FailedAttempt) => void | Promise<void>;
  /** Milliseconds on a steady clock. */
  readonly now?: () => number;
  readonly random?: () => number;
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

function policyOf(...[own, given]: Partial<RetryPolicy>[]): RetryPolicy {
  const limit = (name: keyof RetryPolicy): number =>
    own?.[name] ?? given?.[name] ?? DEFAULT_RETRY_POLICY[name];
  return {
    attempts: limit('attempts'),
    backoffMs: limit('backoffMs'),
    maxBackoffMs: limit('maxBackoffMs'),
    timeoutMs: limit('timeoutMs'),
  };
}

function decide(
  failure: RetryFailure,
  attempt: number,
  elapsedMs: number,
  options: RetryOptions,
): FailedAttempt {
  const { signal, random = Math.random } = options;
  if (!failure.retryable) return { attempt, failure, gaveUp: 'non-retryable' };
  const policy = policyOf(failure.policy, options);
  const gaveUp = signal?.aborted ? 'stopped' : limitReached(policy, attempt, elapsedMs);
  if (gaveUp) return { attempt, failure, gaveUp };
  return { attempt, failure, delayMs: delayAfter(policy, attempt, elapsedMs, random()) };
}

/**
 * Repeats `attempt` while it fails retryably, with exponential backoff and jitter. However it gives up, it
 * rejects with the last attempt's own error. An error that `attempt` throws is unclassified and never retried.
 */
export async function retry<Value>(
  attempt: (number: number) => RetryOutcome<Value> | Promise<RetryOutcome<Value>>,
  options: RetryOptions = {},
): Promise<Value> {
  const { signal, onFailure, now = () => performance.now() } = options;
  const start = now();
  for (let number = 1; ; number++) {
    const outcome = await attempt(number);
    if (!isRetryFailure(outcome) && 'value' in Object(outcome)) return outcome.value;
    const failure = isRetryFailure(outcome) ? outcome : misuse('An attempt did not say how it ended.');
    const failed = decide(failure, number, now() - start, options);
    await onFailure?.(failed);
    if (failed.delayMs !== undefined) await pause(failed.delayMs, signal);
    if (failed.gaveUp || signal?.aborted) throw failure.error;
  }
}
