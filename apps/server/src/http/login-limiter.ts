import { LRUCache } from 'lru-cache';
import { LedgerError, type Clock } from '#core';

const MAX_FAILURES = 20;
const WINDOW_MS = 60_000;
const MAX_ADDRESSES = 10_000;

export class TooManyFailures extends LedgerError {
  constructor(readonly retryAfterSeconds: number) {
    super('rate-limited', 'too_many_failed_logins', 'Too many requests from this address had a bad token.', {
      remedy: 'This one is bad too. A valid token is accepted at once.',
    });
  }
}

/**
 * Counts failures only, and is asked only about failures. Addresses are shared behind proxies and on CI
 * runners, so refusing a valid token would let anyone make someone else's apply lose its write.
 */
export class LoginLimiter {
  private readonly windows = new LRUCache<string, { endsAt: number; failures: number }>({
    max: MAX_ADDRESSES,
  });

  constructor(private readonly clock: Clock) {}

  /** Throws once the address has failed too often. */
  countFailure(address: string): void {
    const now = this.clock().getTime();
    const open = this.windows.get(address);
    const window = open && open.endsAt > now ? open : { endsAt: now + WINDOW_MS, failures: 0 };
    this.windows.set(address, window);
    if (++window.failures > MAX_FAILURES) throw new TooManyFailures(Math.ceil((window.endsAt - now) / 1000));
  }
}
