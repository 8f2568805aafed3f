import * as oidc from 'openid-client';
import { LedgerError, messageOf } from '#core';
import type { FlowChecks, IdentityProvider, Person } from '#features/access';
import { personOf } from './person.js';
import type { Claims } from './rules.js';
import type { SignInSettings } from './sign-in-settings.js';

const TIMEOUT_SECONDS = 10;
const MAX_QUOTED_LENGTH = 200;

/** What the provider answered is quoted only by its error code, so no token reaches a page or the log. */
function explain(error: unknown, { issuer }: SignInSettings): LedgerError {
  const refusal = (problem: string, remedy: string): LedgerError =>
    new LedgerError('forbidden', 'sign_in_refused', problem, { remedy });
  const setUp =
    'If it happens again, an admin compares sign_in and TFLEDGER_OIDC_CLIENT_SECRET with the provider.';
  if (error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError) {
    const code = error.error.slice(0, MAX_QUOTED_LENGTH);
    const remedy = code === 'access_denied' ? 'If you did not cancel, ask its admin for access.' : setUp;
    return refusal(`The identity provider refused the sign-in: ${code}.`, `Sign in again. ${remedy}`);
  }
  if (error instanceof oidc.WWWAuthenticateChallengeError)
    return refusal("The identity provider refused tfledger's credentials.", `Sign in again. ${setUp}`);
  const reason = messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
  if (error instanceof oidc.ClientError && /^OAUTH_(INVALID_RESPONSE|JWT_|JSON_)/.test(error.code ?? ''))
    return refusal(`The identity provider's answer is not valid: ${reason}.`, `Sign in again. ${setUp}`);
  return new LedgerError('unavailable', 'issuer_unavailable', `${issuer} gave no usable answer.`, {
    remedy: "Try again. The server's log has the cause.",
    cause: new Error(reason),
  });
}

/** The code flow with PKCE. The provider is first asked when somebody signs in, so the server starts while it is down. */
export class RelyingParty implements IdentityProvider {
  readonly loginPage: string;
  readonly sessionMs: number;
  private readonly returnPage: string;
  private discovery: Promise<oidc.Configuration> | undefined;

  constructor(
    private readonly settings: SignInSettings,
    private readonly secret: string | undefined,
  ) {
    this.loginPage = `${settings.url}/ui/login`;
    this.returnPage = `${settings.url}/ui/callback`;
    this.sessionMs = settings.sessionMs;
  }

  async begin(): ReturnType<IdentityProvider['begin']> {
    const checks: FlowChecks = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
    };
    const url = await this.asking(async (provider) =>
      oidc.buildAuthorizationUrl(provider, {
        redirect_uri: this.returnPage,
        scope: this.settings.scopes.join(' '),
        state: checks.state,
        nonce: checks.nonce,
        code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
        code_challenge_method: 'S256',
      }),
    );
    return { url: url.href, checks };
  }

  async finish(response: string, { state, nonce, verifier }: FlowChecks): Promise<Person> {
    const returned = new URL(this.returnPage);
    returned.search = response;
    const [idToken, userInfo] = await this.asking(async (provider): Promise<[Claims, Claims]> => {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(provider, returned, checks);
      // With a nonce to check, the library demands an ID token.
      const claims = tokens.claims() as oidc.IDToken;
      // Okta, like the standard, leaves most claims out of an ID token that comes with an access token.
      if (!provider.serverMetadata().userinfo_endpoint) return [claims, {}];
      return [claims, await oidc.fetchUserInfo(provider, tokens.access_token, claims.sub)];
    });
    return personOf(idToken, userInfo, this.settings);
  }

  private async asking<Answer>(ask: (provider: oidc.Configuration) => Promise<Answer>): Promise<Answer> {
    let provider: oidc.Configuration | undefined;
    try {
      provider = await (this.discovery ??= this.discover());
      return await ask(provider);
    } catch (error) {
      const failure = explain(error, this.settings);
      // Its endpoints may have moved. A stranger's bad answer is no reason to look again.
      if (!provider || failure.kind === 'unavailable') this.discovery = undefined;
      throw failure;
    }
  }

  private discover(): Promise<oidc.Configuration> {
    const { issuer, clientId, clientAuth } = this.settings;
    const withSecret = clientAuth === 'basic' ? oidc.ClientSecretBasic : oidc.ClientSecretPost;
    const url = new URL(issuer);
    // The settings allow http:// only on loopback.
    const insecure = url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [];
    return oidc.discovery(url, clientId, undefined, this.secret ? withSecret(this.secret) : oidc.None(), {
      timeout: TIMEOUT_SECONDS,
      execute: [oidc.enableNonRepudiationChecks, ...insecure],
    });
  }
}
