import type { LoginClaim, TerminalLogin } from '#contract';
import { LedgerError } from '#core';
import type { Ledger } from '#store';
import { decideClaim, sessionAggregate, sessionStream } from './domain/sessions.js';
import type { IdentityProvider } from './identity-provider.js';
import { seal, unseal } from './sealed.js';
import { findSession, newSessionToken } from './sessions.js';
import { hashToken } from './tokens.js';
import { newUserCode } from './user-codes.js';

const PURPOSE = 'device code';

/** A sign-in in the code's last second must still reach the terminal. */
const GRACE_MS = 30_000;

interface SealedLogin {
  readonly sessionId: string;
  readonly token: string;
  readonly who?: string;
  readonly expiresAt: string;
}

/** The terminal and the browser meet in the session's stream, so they may be on different machines and servers. */
export function beginLogin(
  ledger: Ledger,
  provider: IdentityProvider,
  who: string | undefined,
): TerminalLogin {
  const { text, sessionId, expiresAt } = newUserCode(ledger);
  const sealed: SealedLogin = {
    ...{ sessionId, who, token: newSessionToken(sessionId) },
    expiresAt: new Date(Date.parse(expiresAt) + GRACE_MS).toISOString(),
  };
  return { url: provider.loginPage, userCode: text, deviceCode: seal(ledger, PURPOSE, sealed), expiresAt };
}

export async function claimLogin(ledger: Ledger, deviceCode: string): Promise<LoginClaim> {
  const sealed = unseal<SealedLogin>(ledger, PURPOSE, deviceCode);
  if (!sealed) {
    throw new LedgerError('invalid', 'login_expired', 'Nobody signed in with the code in time.', {
      remedy: 'Get a new one with: tfledger login',
    });
  }
  const { sessionId, token, who } = sealed;
  const session = await findSession(ledger, sessionId);
  if (!session) return {};
  await ledger.journal.commit(sessionStream(sessionId), sessionAggregate, { actor: session.actor }, (head) =>
    decideClaim(head, { hash: hashToken(ledger, token), who }),
  );
  return { token };
}
