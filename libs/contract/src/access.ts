import { MAX_GRANTS, ROLES, type Grant, type Role } from '#core';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { NAME_FORM, PAGING, SCOPE } from './declaring/common-fields.js';
import { listOf, objectOf, oneOf, optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** The caller, as the server sees it. */
export interface Identity {
  readonly actor: string;
  /** With `scope`, the first of `grants`. */
  readonly role: Role;
  readonly scope: string;
  /** Every pair of role and scope. They add up. */
  readonly grants: readonly Grant[];
  /** Only for a person who signed in at the identity provider. */
  readonly session?: { readonly id: string; readonly expiresAt: string };
}

export interface CreateToken {
  /** The actor on the token's events. */
  readonly name: string;
  readonly role: Role;
  /** A glob over state names; `*` by default. */
  readonly scope?: string;
  /** Further pairs of role and scope, which add up with the first. */
  readonly moreGrants?: readonly Grant[];
  /** A lifetime such as `90d`, or a time. Never by default. */
  readonly expires?: string;
}

export interface TokenSummary extends Omit<CreateToken, 'expires' | 'moreGrants'> {
  readonly scope: string;
  /** Every pair, of which `role` and `scope` are the first. */
  readonly grants: readonly Grant[];
  readonly expiresAt?: string;
  readonly createdAt: string;
  readonly createdBy: string;
}

export interface CreatedToken extends Omit<TokenSummary, 'createdAt' | 'createdBy'> {
  /** Shown this once. */
  readonly token: string;
}

/** Stands for the caller's token in a link to the web UI. It works once. */
export interface SignInCode {
  readonly code: string;
  readonly expiresAt: string;
}

export interface SignIn {
  readonly token: string;
}

export const accessOperations = {
  identity: operation('GET /identity', {
    summary: 'Who the token is, and what it may do',
    needs: 'token',
    result: returns.json<Identity>('Identity'),
  }),
  createToken: operation('POST /tokens', {
    summary: 'Issue a token',
    needs: 'administer',
    wholeStore: true,
    creates: true,
    body: {
      name: text("The actor on the token's events.", NAME_FORM),
      role: oneOf('What the token may do.', ROLES),
      ...SCOPE,
      moreGrants: optional(
        listOf(
          objectOf<Grant>({
            role: oneOf('What the token may do there.', ROLES),
            scope: text('A glob over state names.', { minLength: 1, maxLength: 1000 }),
          }),
          { maxItems: MAX_GRANTS - 1 },
        ),
      ),
      expires: optional(text('A lifetime such as 90d, or a time. Never by default.', { maxLength: 100 })),
    } satisfies FieldsOf<CreateToken>,
    result: returns.json<CreatedToken>('CreatedToken'),
  }),
  listTokens: operation('GET /tokens', {
    summary: 'The tokens that have not been revoked',
    needs: 'administer',
    wholeStore: true,
    query: PAGING,
    result: returns.page<TokenSummary>('TokenSummary'),
  }),
  revokeToken: operation('DELETE /tokens/:name', {
    summary: 'Revoke a token',
    needs: 'administer',
    wholeStore: true,
    result: returns.nothing(),
  }),
  createSignInCode: operation('POST /sign-in-codes', {
    summary: "Make a code that signs a browser in with the caller's token, once",
    needs: 'query',
    creates: true,
    result: returns.json<SignInCode>('SignInCode'),
  }),
  signIn: operation('POST /sign-ins', {
    summary: 'Exchange a sign-in code for its token',
    needs: 'nothing',
    creates: true,
    body: { code: text('A sign-in code.', { maxLength: 32_768 }) },
    result: returns.json<SignIn>('SignIn'),
  }),
};

export class AccessApi {
  constructor(private readonly transport: Transport) {}

  identity(): Promise<Identity> {
    return this.transport.call(accessOperations.identity, {});
  }

  createSignInCode(): Promise<SignInCode> {
    return this.transport.call(accessOperations.createSignInCode, {});
  }

  /** Needs no token. */
  signIn(code: string): Promise<SignIn> {
    return this.transport.call(accessOperations.signIn, { code });
  }

  createToken(token: CreateToken): Promise<CreatedToken> {
    return this.transport.call(accessOperations.createToken, token);
  }

  tokens(): List<TokenSummary> {
    return this.transport.list(accessOperations.listTokens, {});
  }

  revokeToken(name: string): Promise<void> {
    return this.transport.call(accessOperations.revokeToken, { name });
  }
}
