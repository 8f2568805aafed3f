import { LedgerError } from '../errors.js';
import type { RetryPolicy } from './policy.js';

/** The private field makes the type nominal: only the two factories give a value of it. */
class Failure {
  readonly #retryable: boolean;

  constructor(
    retryable: boolean,
    readonly error: Error,
    readonly policy: Partial<RetryPolicy> = {},
  ) {
    this.#retryable = retryable;
  }

  get retryable(): boolean {
    return this.#retryable;
  }
}

/** A failed attempt that says whether another may follow. */
export type RetryFailure = Failure;

export function isRetryFailure(outcome: unknown): outcome is RetryFailure {
  return outcome instanceof Failure;
}

export function misuse(what: string): RetryFailure {
  const remedy = 'An attempt returns { value }, retryable(error) or nonRetryable(error).';
  return new Failure(
    false,
    new LedgerError('internal', 'retry_bug', `${what} This is a bug in the caller.`, { remedy }),
  );
}

/** Types do not stop `undefined` that comes from JavaScript or a cast, and it must not pass for success. */
function wrap(
  canRetry: boolean,
  error: Error | null | undefined,
  policy?: Partial<RetryPolicy>,
): RetryFailure {
  return error ? new Failure(canRetry, error, policy) : misuse('A retry failure was made without an error.');
}

/** A failure that may pass. `policy` overrides the limits for this failure. */
export function retryable(error: Error, policy?: Partial<RetryPolicy>): RetryFailure {
  return wrap(true, error, policy);
}

/** A failure that ends the attempts at once. */
export function nonRetryable(error: Error): RetryFailure {
  return wrap(false, error);
}
