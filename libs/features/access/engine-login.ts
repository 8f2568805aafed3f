import { createHash } from 'node:crypto';
import type { EngineLogin, EngineLoginRequest, Operation } from '#contract';
import { grantsOf, LedgerError, storedGrants, type Principal } from '#core';
import type { Ledger } from '#store';
import type { SessionTerms } from './domain/sessions.js';
import { ADMIN_ACTOR } from './domain/tokens.js';
import { seal, unseal } from './sealed.js';
import { findSession, newSessionToken, sessionIdOf, startSession } from './sessions.js';
import { activeTokens, hashToken } from './tokens.js';

const PURPOSE = 'engine login';
const CODE_LIFETIME_MS = 5 * 60_000;
/** For a login by a token that lasts longer. */
const MAX_LIFETIME_MS = 30 * 24 * 3_600_000;

interface SealedLogin extends EngineLoginRequest {
  readonly id: string;
  readonly actor: string;
  readonly terms: SessionTerms;
  readonly expiresAt: string;
}

export interface LoginProof {
  readonly code: string;
  readonly verifier: string;
  readonly redirectUri: string;
}

export const redeemEngineLoginOperation = {
  summary: "Exchange the code of an engine's login for its token",
  needs: 'nothing',
} as Operation<LoginProof, string, 'nothing'>;

/** The engine's token outlasts nothing that signed it in. */
async function limitsOf(
  ledger: Ledger,
  { actor, session, tokenHash, runId, engineLogin }: Principal,
  token: string,
): Promise<Pick<SessionTerms, 'origin' | 'expiresAt'>> {
  const isOwn = runId === undefined && engineLogin === undefined;
  if (isOwn && session) {
    const parent = (await findSession(ledger, session.id))?.parent;
    return { origin: { sessions: [session.id, ...(parent ? [parent] : [])] }, expiresAt: session.expiresAt };
  }
  const issued = (await activeTokens(ledger)).find(({ hash }) => hash === tokenHash);
  if (!isOwn || (!issued && actor !== ADMIN_ACTOR)) {
    throw new LedgerError(
      'forbidden',
      'forbidden',
      "A run's, a job's or an engine's token signs no engine in.",
      {
        remedy: 'Sign in with single sign-on, or with a token that an admin issued.',
      },
    );
  }
  const latest = new Date(ledger.clock().getTime() + MAX_LIFETIME_MS).toISOString();
  const expiresAt = issued?.expiresAt && issued.expiresAt < latest ? issued.expiresAt : latest;
  return { origin: { token: hashToken(ledger, token) }, expiresAt };
}

export async function approveEngineLogin(
  ledger: Ledger,
  caller: Principal,
  token: string,
  { challenge, redirectUri }: EngineLoginRequest,
): Promise<EngineLogin> {
  const limits = await limitsOf(ledger, caller, token);
  const sealed: SealedLogin = {
    ...{ challenge, redirectUri, id: sessionIdOf(ledger.newId()), actor: caller.actor },
    terms: { ...storedGrants(grantsOf(caller)), ...limits, client: 'engine' },
    expiresAt: new Date(ledger.clock().getTime() + CODE_LIFETIME_MS).toISOString(),
  };
  return { code: seal(ledger, PURPOSE, sealed), expiresAt: limits.expiresAt };
}

/** Works once, and only for the engine that began the login. Returns its token. */
export async function redeemEngineLogin(ledger: Ledger, proof: LoginProof): Promise<string> {
  const sealed = unseal<SealedLogin>(ledger, PURPOSE, proof.code);
  const challenge = createHash('sha256').update(proof.verifier).digest('base64url');
  if (sealed?.challenge !== challenge || sealed.redirectUri !== proof.redirectUri) {
    throw new LedgerError('invalid', 'bad_login_code', 'The code has expired, or belongs to another login.', {
      remedy: 'Run the login again, and finish it within five minutes.',
    });
  }
  const token = newSessionToken(sealed.id);
  await startSession(ledger, sealed.id, sealed.actor, { ...sealed.terms, hash: hashToken(ledger, token) });
  return token;
}
