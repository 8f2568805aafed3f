import { isDuration, LedgerError, parseDurationMs, parseTime, type Principal } from '#core';

/** How long after its token has expired a command may still finish. */
const MAX_OVERRUN_MS = 24 * 3_600_000;

/** A genuine token whose time is up. */
export class TokenExpiredError extends LedgerError {
  constructor(
    readonly principal: Principal,
    private readonly expiredAt: Date,
  ) {
    const { actor, session } = principal;
    const what = session ? `session of ${actor}` : 'token';
    super('unauthenticated', 'token_expired', `The ${what} expired at ${expiredAt.toISOString()}.`, {
      remedy: session
        ? 'Sign in again with: tfledger login'
        : 'Get a new one. In CI, request the ID token just before the command that uses it.',
    });
  }

  /** The engine cannot change its password, so a token that took a lock in time may finish under that lock. */
  mayFinish(lock: { readonly actor: string; readonly acquiredAt: string } | undefined, now: Date): boolean {
    return (
      lock?.actor === this.principal.actor &&
      new Date(lock.acquiredAt) <= this.expiredAt &&
      now.getTime() - this.expiredAt.getTime() <= MAX_OVERRUN_MS
    );
  }
}

export function unlessExpired(principal: Principal, expiresAt: Date | undefined, now: Date): Principal {
  if (expiresAt && expiresAt <= now) throw new TokenExpiredError(principal, expiresAt);
  return principal;
}

/** A lifetime from `now`, or a time, as `toISOString` prints it. */
export function parseExpiry(text: string, now: Date): string {
  const time = new Date(isDuration(text) ? now.getTime() + parseDurationMs(text) : parseTime(text, now));
  if (time > now) return time.toISOString();
  throw new LedgerError('invalid', 'bad_expiry', `"${text}" is not a time in the future.`, {
    remedy: 'Write a lifetime such as 12h or 90d, or a date that is yet to come.',
  });
}
