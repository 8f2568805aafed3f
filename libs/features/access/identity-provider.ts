import { LedgerError, type StoredGrants } from '#core';

/** What ties the provider's answer to the browser that asked for it. */
export interface FlowChecks {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

export interface Person {
  /** Verified, and the actor on events. */
  readonly email: string;
  readonly grants: StoredGrants;
}

/** The company's OpenID Connect provider. The server speaks the protocol. */
export interface IdentityProvider {
  /** The page on which a person enters a terminal's code. */
  readonly loginPage: string;
  readonly sessionMs: number;
  begin(): Promise<{ readonly url: string; readonly checks: FlowChecks }>;
  /** `response` is the query string with which the browser came back. */
  finish(response: string, checks: FlowChecks): Promise<Person>;
}

export function required(provider: IdentityProvider | undefined): IdentityProvider {
  if (provider) return provider;
  throw new LedgerError('conflict', 'no_sso', 'This server has no identity provider.', {
    remedy:
      "Use a token, in TFLEDGER_TOKEN. An admin sets one up under sign_in in the server's TFLEDGER_OIDC_FILE.",
  });
}
