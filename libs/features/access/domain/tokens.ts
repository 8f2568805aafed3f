import {
  didYouMean,
  LedgerError,
  type Aggregate,
  type DomainEvent,
  type EventContext,
  type StoredGrants,
  type StreamFormat,
} from '#core';

export const ACCESS_STREAM = 'access';

/** The actor of the server's own admin token. */
export const ADMIN_ACTOR = 'admin';

export interface TokenGrant extends StoredGrants {
  readonly name: string;
  readonly expiresAt?: string;
  /** A keyed hash of the token. */
  readonly hash: string;
}

export interface IssuedToken extends TokenGrant {
  readonly createdAt: string;
  readonly createdBy: string;
}

export type AccessEvent =
  DomainEvent<'TokenIssued', TokenGrant> | DomainEvent<'TokenRevoked', { readonly name: string }>;

/** The tokens that have not been revoked, oldest first. */
export type ActiveTokens = readonly IssuedToken[];

function evolve(tokens: ActiveTokens, event: AccessEvent, { time, actor }: EventContext): ActiveTokens {
  switch (event.type) {
    case 'TokenIssued':
      return [...tokens, { ...event.data, createdAt: time, createdBy: actor }];
    case 'TokenRevoked':
      return tokens.filter(({ name }) => name !== event.data.name);
  }
}

export const accessAggregate: Aggregate<ActiveTokens, AccessEvent> = { initial: [], evolve, loading: 'fold' };

export function decideIssue(tokens: ActiveTokens, grant: TokenGrant): AccessEvent[] {
  // The name is the actor on events, so two holders of one name could not be told apart.
  if (grant.name === ADMIN_ACTOR || tokens.some(({ name }) => name === grant.name)) {
    throw new LedgerError('conflict', 'token_name_taken', `The token name ${grant.name} is in use.`, {
      remedy: 'Choose another name, or revoke that token first.',
    });
  }
  return [{ type: 'TokenIssued', data: grant }];
}

export function decideRevoke(tokens: ActiveTokens, name: string): AccessEvent[] {
  const names = tokens.map((token) => token.name);
  if (names.includes(name)) return [{ type: 'TokenRevoked', data: { name } }];
  throw new LedgerError('not-found', 'unknown_token', `There is no token named ${name}.`, {
    remedy: didYouMean(name, names, 'List them with: tfledger token list'),
  });
}

export const accessFormat: StreamFormat = {
  category: ACCESS_STREAM,
  describe(event: AccessEvent) {
    if (event.type !== 'TokenIssued') return { name: event.data.name };
    const { name, role, scope, grants, expiresAt } = event.data;
    return { name, role, scope, grants, expiresAt };
  },
};
