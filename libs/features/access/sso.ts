import type { SsoFlow, SsoOutcome, SsoReturn } from '#contract';
import { LedgerError } from '#core';
import type { Ledger } from '#store';
import { signInSpent, type SessionTerms } from './domain/sessions.js';
import type { FlowChecks, IdentityProvider } from './identity-provider.js';
import { seal, unseal } from './sealed.js';
import { findSession, newSessionToken, sessionIdOf, startSession } from './sessions.js';
import { hashToken } from './tokens.js';
import { readUserCode } from './user-codes.js';

const PURPOSE = 'sign-in flow';
const LIFETIME_MS = 10 * 60_000;

interface SealedFlow {
  readonly checks: FlowChecks;
  readonly sessionId: string;
  readonly client: SessionTerms['client'];
  readonly expiresAt: string;
}

/** A terminal too is signed in only by a visit to the provider, so no session can be used to outlast itself. */
export async function beginSso(
  ledger: Ledger,
  provider: IdentityProvider,
  userCode: string | undefined,
): Promise<SsoFlow> {
  const code = userCode === undefined ? undefined : readUserCode(ledger, userCode);
  if (await findSession(ledger, code?.sessionId)) throw signInSpent();
  const { url, checks } = await provider.begin();
  const sealed: SealedFlow = {
    checks,
    sessionId: code?.sessionId ?? sessionIdOf(ledger.newId()),
    client: code ? 'cli' : 'browser',
    expiresAt: code?.expiresAt ?? new Date(ledger.clock().getTime() + LIFETIME_MS).toISOString(),
  };
  return { url, flow: seal(ledger, PURPOSE, sealed) };
}

export async function finishSso(
  ledger: Ledger,
  provider: IdentityProvider,
  { flow, response }: SsoReturn,
): Promise<SsoOutcome> {
  const sealed = unseal<SealedFlow>(ledger, PURPOSE, flow);
  if (!sealed) {
    throw new LedgerError('invalid', 'sign_in_expired', 'The sign-in took too long.', {
      remedy: 'Sign in again, within ten minutes.',
    });
  }
  const { checks, sessionId, client } = sealed;
  const { email, grants } = await provider.finish(response, checks);
  const token = client === 'browser' ? newSessionToken(sessionId) : undefined;
  const expiresAt = new Date(ledger.clock().getTime() + provider.sessionMs).toISOString();
  const hash = token && hashToken(ledger, token);
  await startSession(ledger, sessionId, email, { ...grants, client, expiresAt, hash });
  return { actor: email, token };
}
