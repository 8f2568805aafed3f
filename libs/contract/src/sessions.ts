import type { Grant } from '#core';
import type { List } from './client/list.js';
import type { Transport } from './client/transport.js';
import { PAGING } from './declaring/common-fields.js';
import { optional, text, type FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';

/** A sign-in, in one browser or on one machine. */
export interface SessionSummary {
  readonly id: string;
  /** The verified email or, for an engine that was signed in with a token, that token's name. */
  readonly actor: string;
  readonly client: 'browser' | 'cli' | 'engine';
  /** `user@host`, as the command line reported it. */
  readonly who?: string;
  readonly grants: readonly Grant[];
  readonly createdAt: string;
  readonly expiresAt: string;
  /** Whether it is the caller's. */
  readonly current: boolean;
}

export interface SsoStatus {
  readonly enabled: boolean;
}

/** A visit to the identity provider. */
export interface SsoFlow {
  /** Where to send the browser. */
  readonly url: string;
  /** To be kept in the browser until it returns, and never put in a URL. */
  readonly flow: string;
}

export interface SsoReturn {
  readonly flow: string;
  /** The query string with which the provider sent the browser back. */
  readonly response: string;
}

export interface SsoOutcome {
  readonly actor: string;
  /** Absent when the flow began with a user code: the session is then the terminal's. */
  readonly token?: string;
}

/** A terminal's request to be signed in from any browser. */
export interface TerminalLogin {
  /** The page on which the person enters `userCode`. */
  readonly url: string;
  readonly userCode: string;
  /** The terminal's secret, with which it claims the session. */
  readonly deviceCode: string;
  readonly expiresAt: string;
}

export interface LoginClaim {
  /** Absent until the person has signed in. */
  readonly token?: string;
}

/** What `terraform login` puts in the address of the sign-in page. */
export interface EngineLoginRequest {
  /** The engine's `code_challenge`. */
  readonly challenge: string;
  readonly redirectUri: string;
}

export interface EngineLogin {
  /** For the engine alone, which exchanges it for a token. */
  readonly code: string;
  /** When that token will expire. */
  readonly expiresAt: string;
}

const SEALED = { maxLength: 4096 };

export const sessionOperations = {
  ssoStatus: operation('GET /sso', {
    summary: 'Whether people can sign in through an identity provider',
    needs: 'nothing',
    result: returns.json<SsoStatus>('SsoStatus'),
  }),
  beginSso: operation('POST /sso/flows', {
    summary: 'Begin to sign in at the identity provider',
    needs: 'nothing',
    creates: true,
    body: { userCode: optional(text('Sign in the terminal that shows this code.', { maxLength: 100 })) },
    result: returns.json<SsoFlow>('SsoFlow'),
  }),
  finishSso: operation('POST /sso/sessions', {
    summary: "Exchange the identity provider's answer for a session",
    needs: 'nothing',
    creates: true,
    body: {
      flow: text('As it was given when the flow began.', SEALED),
      response: text('The query string with which the provider sent the browser back.', {
        maxLength: 16_384,
      }),
    } satisfies FieldsOf<SsoReturn>,
    result: returns.json<SsoOutcome>('SsoOutcome'),
  }),
  beginLogin: operation('POST /sso/logins', {
    summary: 'Get a code by which a person signs a terminal in',
    needs: 'nothing',
    creates: true,
    body: { who: optional(text('user@host.', { maxLength: 512 })) },
    result: returns.json<TerminalLogin>('TerminalLogin'),
  }),
  claimLogin: operation('POST /sso/logins/claim', {
    summary: "Get a terminal's token, once the person has signed in",
    needs: 'nothing',
    body: { deviceCode: text('As it was given with the user code.', SEALED) },
    result: returns.json<LoginClaim>('LoginClaim'),
  }),
  approveEngineLogin: operation('POST /engine-logins', {
    summary: "Let terraform login or tofu login have a token with the caller's grants",
    needs: 'token',
    creates: true,
    body: {
      challenge: text("The engine's S256 code_challenge.", {
        form: { pattern: /^[\w-]{43}$/, wording: 'be a SHA-256 in base64url' },
      }),
      redirectUri: text('Where the engine listens.', {
        form: {
          pattern: /^http:\/\/(localhost|127\.0\.0\.1):\d{1,5}\/login$/,
          wording: 'be http://localhost:PORT/login, since only an engine on your own machine is signed in',
        },
      }),
    } satisfies FieldsOf<EngineLoginRequest>,
    result: returns.json<EngineLogin>('EngineLogin'),
  }),
  listSessions: operation('GET /sessions', {
    summary: "The caller's sessions, or everyone's for an admin of all states",
    needs: 'token',
    query: { ...PAGING, actor: optional(text("Only this person's.")) },
    result: returns.page<SessionSummary>('SessionSummary'),
  }),
  revokeSession: operation('DELETE /sessions/:session', {
    summary: "End a session and stop its runs. Someone else's takes an admin of all states",
    needs: 'token',
    result: returns.nothing(),
  }),
  signOut: operation('POST /sign-outs', {
    summary: "End the caller's session. Its recorded runs go on",
    needs: 'token',
    result: returns.nothing(),
  }),
};

/** Only `approveEngineLogin`, `list`, `revoke` and `signOut` need a token. */
export class SessionsApi {
  constructor(private readonly transport: Transport) {}

  ssoStatus(): Promise<SsoStatus> {
    return this.transport.call(sessionOperations.ssoStatus, {});
  }

  beginSso(request: { readonly userCode?: string } = {}): Promise<SsoFlow> {
    return this.transport.call(sessionOperations.beginSso, request);
  }

  finishSso(request: SsoReturn): Promise<SsoOutcome> {
    return this.transport.call(sessionOperations.finishSso, request);
  }

  beginLogin(request: { readonly who?: string } = {}): Promise<TerminalLogin> {
    return this.transport.call(sessionOperations.beginLogin, request);
  }

  /** Safe to repeat. */
  claimLogin(deviceCode: string): Promise<LoginClaim> {
    return this.transport.call(sessionOperations.claimLogin, { deviceCode });
  }

  approveEngineLogin(request: EngineLoginRequest): Promise<EngineLogin> {
    return this.transport.call(sessionOperations.approveEngineLogin, request);
  }

  list(query: { readonly actor?: string } = {}): List<SessionSummary> {
    return this.transport.list(sessionOperations.listSessions, query);
  }

  revoke(id: string): Promise<void> {
    return this.transport.call(sessionOperations.revokeSession, { session: id });
  }

  signOut(): Promise<void> {
    return this.transport.call(sessionOperations.signOut, {});
  }
}
