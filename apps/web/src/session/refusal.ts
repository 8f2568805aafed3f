import { LedgerError } from '#client';

/** After many bad tokens from one address the server answers 429 in place of 401, but never to a good token. */
export function refusesToken(error: unknown): boolean {
  return (
    error instanceof LedgerError &&
    (error.kind === 'unauthenticated' || error.code === 'too_many_failed_logins')
  );
}
