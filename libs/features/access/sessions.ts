import { createHash } from 'node:crypto';
import { grantsOf, LedgerError, mayEverywhere, storedGrants, type Principal } from '#core';
import type { Ledger } from '#store';
import type { Authenticator } from './authenticate.js';
import {
  decideRevokeSession,
  decideSignOut,
  decideStart,
  sessionAggregate,
  sessionStream,
  type Session,
  type SessionTerms,
} from './domain/sessions.js';
import { unlessExpired } from './expiry.js';
import { activeTokens, hashToken, newToken } from './tokens.js';

const ID_LENGTH = 20;
const SESSION_ID = /^[\da-f]{20}$/;
const SESSION_TOKEN = /^tfl_[\w-]+\.([\da-f]{20})$/;

/** One seed gives one session, on whichever server. */
export function sessionIdOf(seed: string | Buffer): string {
  return createHash('sha256').update(seed).digest('hex').slice(0, ID_LENGTH);
}

/** It names its session, so that checking it reads only that session's head. */
export function newSessionToken(id: string): string {
  return `${newToken()}.${id}`;
}

/** Read from its stream on every use, so that an end holds at once on every server. */
export async function findSession({ journal }: Ledger, id: string | undefined): Promise<Session | undefined> {
  if (id === undefined || !SESSION_ID.test(id)) return undefined;
  return (await journal.load(sessionStream(id), sessionAggregate)).head.session;
}

export async function startSession(
  { journal }: Ledger,
  id: string,
  actor: string,
  terms: SessionTerms,
): Promise<void> {
  await journal.commit(sessionStream(id), sessionAggregate, { actor }, (head) => decideStart(head, terms));
}

async function sessionOfToken(
  ledger: Ledger,
  token: string,
): Promise<(Session & { id: string }) | undefined> {
  const [, id = ''] = SESSION_TOKEN.exec(token) ?? [];
  const session = await findSession(ledger, id);
  return session && session.hash === hashToken(ledger, token) ? { ...session, id } : undefined;
}

export function sessionAuthenticator(ledger: Ledger, adminToken?: string): Authenticator {
  const adminHash = adminToken && hashToken(ledger, adminToken);
  return async (token) => {
    const session = await sessionOfToken(ledger, token);
    if (!session) return undefined;
    const { id, actor, client, expiresAt, parent, origin } = session;
    const tokenHash = origin?.token === adminHash ? undefined : origin?.token;
    const isOrphaned =
      (await isAnyRevoked(ledger, origin?.sessions)) ||
      (tokenHash !== undefined && !(await activeTokens(ledger)).some(({ hash }) => hash === tokenHash));
    const ended = isOrphaned ? 'revoked' : (session.ended ?? (await findSession(ledger, parent))?.ended);
    if (ended) {
      const message = `The session of ${actor} was ${ended === 'revoked' ? 'revoked' : 'signed out'}.`;
      throw new LedgerError('unauthenticated', 'session_ended', message, {
        remedy: `Sign in again with: ${client === 'engine' ? 'terraform' : 'tfledger'} login`,
      });
    }
    const principal: Principal = {
      ...{ actor, grants: grantsOf(session), tokenHash },
      session: origin?.token === undefined ? { id, expiresAt } : undefined,
      engineLogin: client === 'engine' ? id : undefined,
    };
    return unlessExpired(principal, new Date(expiresAt), ledger.clock());
  };
}

async function isAnyRevoked(ledger: Ledger, ids: readonly (string | undefined)[] = []): Promise<boolean> {
  const sessions = await Promise.all(ids.map((id) => findSession(ledger, id)));
  return sessions.some((session) => session?.ended === 'revoked');
}

export async function isSessionRevoked(ledger: Ledger, id: string): Promise<boolean> {
  const session = await findSession(ledger, id);
  const above = [session?.parent, ...(session?.origin?.sessions ?? [])];
  return session?.ended === 'revoked' || isAnyRevoked(ledger, above);
}

/** A browser gets a session apart from the terminal's, or signing out there would fail an apply that is running here. */
export async function tokenForBrowser(ledger: Ledger, token: string): Promise<string> {
  const parent = await sessionOfToken(ledger, token);
  if (parent?.client !== 'cli') return token;
  const id = sessionIdOf(ledger.newId());
  const own = newSessionToken(id);
  await startSession(ledger, id, parent.actor, {
    ...storedGrants(grantsOf(parent)),
    ...{ client: 'browser', expiresAt: parent.expiresAt, hash: hashToken(ledger, own), parent: parent.id },
  });
  return own;
}

export async function signOut(
  { journal }: Ledger,
  { actor, session, engineLogin }: Principal,
): Promise<void> {
  const id = session?.id ?? engineLogin;
  if (id === undefined) {
    throw new LedgerError('conflict', 'no_session', `${actor} uses a token, which has no session to end.`, {
      remedy: 'An admin ends an issued token with: tfledger token revoke',
    });
  }
  await journal.commit(sessionStream(id), sessionAggregate, { actor }, decideSignOut);
}

export async function revokeSession({ journal }: Ledger, caller: Principal, id: string): Promise<void> {
  const { actor, session } = caller;
  const asker = { person: session && actor, isAdmin: mayEverywhere(caller, 'administer') };
  // Any other text may not be fit to name a stream.
  const stream = sessionStream(SESSION_ID.test(id) ? id : 'none');
  await journal.commit(stream, sessionAggregate, { actor }, (head) => decideRevokeSession(head, asker));
}
