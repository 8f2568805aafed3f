import { EVERY_STATE, LedgerError, type Clock, type Principal } from '#core';
import { ADMIN_ACTOR } from '#domain';
import { unlessExpired } from './expiry.js';
import type { Tokens } from './tokens.js';

/** Recognises one kind of token, and returns undefined for any other. */
export type Authenticator = (token: string) => Promise<Principal | undefined>;

export function adminAuthenticator(tokens: Tokens, adminToken: string): Authenticator {
  // Comparing keyed hashes tells a guesser nothing through timing.
  const expected = tokens.hash(adminToken);
  const admin: Principal = { actor: ADMIN_ACTOR, role: 'admin', scope: EVERY_STATE };
  return (token) => Promise.resolve(tokens.hash(token) === expected ? admin : undefined);
}

export function issuedTokenAuthenticator(tokens: Tokens, clock: Clock): Authenticator {
  return async (token) => {
    const hash = tokens.hash(token);
    const issued = (await tokens.list()).find((candidate) => candidate.hash === hash);
    if (!issued) return undefined;
    const { name, role, scope, expiresAt } = issued;
    return unlessExpired(
      { actor: name, role, scope, tokenHash: hash },
      expiresAt ? new Date(expiresAt) : undefined,
      clock(),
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
      'Set TFLEDGER_TOKEN, or TF_HTTP_PASSWORD for the engine. An admin makes one with: tfledger token create',
  });
}
