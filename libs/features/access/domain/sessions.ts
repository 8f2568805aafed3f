import {
  grantsOf,
  LedgerError,
  type Aggregate,
  type DomainEvent,
  type EventContext,
  type StoredGrants,
  type StreamFormat,
} from '#core';

export const SESSION_CATEGORY = 'session';

/** Each session has a stream of its own, so checking one reads one event however many there have been. */
export function sessionStream(id: string): string {
  return `${SESSION_CATEGORY}-${id}`;
}

export interface SessionTerms extends StoredGrants {
  readonly client: 'browser' | 'cli' | 'engine';
  readonly expiresAt: string;
  /** A keyed hash of the token. A terminal's session has none until it is claimed. */
  readonly hash?: string;
  /** The terminal's session that opened this one with `tfledger ui`, and that it ends with. */
  readonly parent?: string;
  /** What signed an engine in, and is revoked with it: a person's sessions, or a token by its keyed hash. */
  readonly origin?: { readonly sessions?: readonly string[]; readonly token?: string };
}

export interface Claim {
  readonly hash: string;
  readonly who?: string;
}

export interface Session extends SessionTerms {
  readonly actor: string;
  readonly createdAt: string;
  readonly who?: string;
  readonly ended?: 'signed-out' | 'revoked';
}

export type SessionEvent =
  | DomainEvent<'SessionStarted', SessionTerms>
  | DomainEvent<'SessionClaimed', Claim>
  | DomainEvent<'SignedOut'>
  | DomainEvent<'SessionRevoked'>;

export interface SessionHead {
  readonly session?: Session;
}

function evolve({ session }: SessionHead, event: SessionEvent, { actor, time }: EventContext): SessionHead {
  switch (event.type) {
    case 'SessionStarted':
      return { session: { ...event.data, actor, createdAt: time } };
    case 'SessionClaimed':
      return { session: session && { ...session, ...event.data } };
    case 'SignedOut':
      return { session: session && { ...session, ended: 'signed-out' } };
    case 'SessionRevoked':
      return { session: session && { ...session, ended: 'revoked' } };
  }
}

export const sessionAggregate: Aggregate<SessionHead, SessionEvent> = {
  initial: {},
  evolve,
  loading: 'tail',
};

export function signInSpent(): LedgerError {
  return new LedgerError('conflict', 'sign_in_spent', 'This sign-in has been used already.', {
    remedy: 'Sign in again. For a terminal, get a new code with: tfledger login',
  });
}

export function decideStart({ session }: SessionHead, terms: SessionTerms): SessionEvent[] {
  if (session) throw signInSpent();
  return [{ type: 'SessionStarted', data: terms }];
}

/** The same claim again is no event, as the answer to the first may have been lost. */
export function decideClaim({ session }: SessionHead, claim: Claim): SessionEvent[] {
  if (!session || session.hash === claim.hash) return [];
  if (session.hash !== undefined) throw signInSpent();
  return [{ type: 'SessionClaimed', data: claim }];
}

export function decideSignOut({ session }: SessionHead): SessionEvent[] {
  return session && !session.ended ? [{ type: 'SignedOut', data: {} }] : [];
}

/** Also after a sign-out, which leaves the session's runs going. Someone else's session does not exist for the asker. */
export function decideRevokeSession(
  { session }: SessionHead,
  asker: { readonly person?: string; readonly isAdmin: boolean },
): SessionEvent[] {
  if (!session || !(asker.isAdmin || (asker.person === session.actor && !session.origin?.token))) {
    throw new LedgerError('not-found', 'unknown_session', 'There is no such session.', {
      remedy: 'List them with: tfledger session list',
    });
  }
  return session.ended === 'revoked' ? [] : [{ type: 'SessionRevoked', data: {} }];
}

export const sessionFormat: StreamFormat = {
  category: SESSION_CATEGORY,
  describe(event: SessionEvent) {
    if (event.type === 'SessionClaimed') return { who: event.data.who };
    if (event.type !== 'SessionStarted') return {};
    const { client, expiresAt, parent } = event.data;
    return { client, expiresAt, parent, grants: grantsOf(event.data) };
  },
};
