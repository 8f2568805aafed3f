export interface RetryPolicy {
  /** The most attempts, the first included. */
  readonly attempts: number;
  /** The first wait. Each later one is twice as long. */
  readonly backoffMs: number;
  readonly maxBackoffMs: number;
  /** From the start of the first attempt. No wait goes beyond it; an attempt under way is left to finish. */
  readonly timeoutMs: number;
}

export const DEFAULT_RETRY_POLICY: RetryPolicy = {
  attempts: 5,
  backoffMs: 500,
  maxBackoffMs: 30_000,
  timeoutMs: 300_000,
};

/** Timers fire at once when they are set for longer. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** The limit that forbids another try after failed attempt number `attempt`, if one does. */
export function limitReached(
  policy: RetryPolicy,
  attempt: number,
  elapsedMs: number,
): 'attempts' | 'timeout' | undefined {
  if (attempt >= policy.attempts) return 'attempts';
  return elapsedMs >= policy.timeoutMs ? 'timeout' : undefined;
}

/** Between half and all of the doubled backoff, so that calls which failed together do not return together. */
export function delayAfter(policy: RetryPolicy, attempt: number, elapsedMs: number, random: number): number {
  const full = Math.min(policy.backoffMs * 2 ** Math.min(attempt - 1, 64), policy.maxBackoffMs);
  return Math.ceil(Math.min((full * (1 + random)) / 2, policy.timeoutMs - elapsedMs, MAX_TIMER_MS));
}
