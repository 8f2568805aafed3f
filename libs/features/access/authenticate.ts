import { EVERY_STATE, grantsOf, LedgerError, type Principal } from '#core';
import type { Ledger } from '#store';
import { ADMIN_ACTOR } from './domain/tokens.js';
import { unlessExpired } from './expiry.js';
import { activeTokens, hashToken } from './tokens.js';

/** Recognises one kind of token, and returns undefined for any other. */
export type Authenticator = (token: string) => Promise<Principal | undefined>;

export function adminAuthenticator(ledger: Ledger, adminToken: string): Authenticator {
  // Comparing keyed hashes tells a guesser nothing through timing.
  const expected = hashToken(ledger, adminToken);
  const admin: Principal = { actor: ADMIN_ACTOR, role: 'admin', scope: EVERY_STATE };
  return (token) => Promise.resolve(hashToken(ledger, token) === expected ? admin : undefined);
}

export function issuedTokenAuthenticator(ledger: Ledger): Authenticator {
  return async (token) => {
    const hash = hashToken(ledger, token);
    const issued = (await activeTokens(ledger)).find((candidate) => candidate.hash === hash);
    if (!issued) return undefined;
    const { name, expiresAt } = issued;
    return unlessExpired(
      { actor: name, grants: grantsOf(issued), tokenHash: hash },
      expiresAt ? new Date(expiresAt) : undefined,
      ledger.clock(),
    );
  };
}

export async function authenticate(
  authenticators: readonly Authenticator[],
  token?: string,
): Promise<Principal> {
  for (const authenticator of token ? authenticators : []) {
    const principal = await authenticator(token ?? '');
    if (principal) return principal;
  }
  const message = token ? 'The token is unknown or revoked.' : 'The request has no token.';
  throw new LedgerError('unauthenticated', 'unauthenticated', message, {
    remedy:
      'Run tfledger login, or put a token in TFLEDGER_TOKEN (TF_HTTP_PASSWORD for the engine). An admin makes one with: tfledger token create',
  });
}
