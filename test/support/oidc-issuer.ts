import { randomUUID } from 'node:crypto';
import { exportJWK, generateKeyPair, SignJWT, type JWK } from 'jose';
import { serveOnLoopback } from './network.js';

export const AUDIENCE = 'https://ledger.test';

/** Stands in for a CI service: it publishes keys, signs ID tokens, and hands them out as GitHub's runner does. */
export class OidcIssuer {
  url = '';
  down = false;
  readonly requests: string[] = [];
  /** The claims of the tokens that `githubEnv` gets. */
  jobClaims: object = {};
  /** How long those tokens are taken, with the 30 seconds that the server allows for clock skew. */
  jobTokenSeconds = 330;
  readonly issued: string[] = [];
  private readonly published: JWK[] = [];
  private signer!: { kid: string; key: Parameters<SignJWT['sign']>[0] };

  static async start(): Promise<OidcIssuer> {
    const issuer = new OidcIssuer();
    await issuer.rotate();
    const server = await serveOnLoopback((request, response) => {
      const url = new URL(request.url!, issuer.url);
      issuer.requests.push(url.pathname);
      void issuer.answer(url, request.headers.authorization).then((body) => {
        response
          .writeHead(body ? 200 : 500, { 'content-type': 'application/json' })
          .end(JSON.stringify(body));
      });
    });
    issuer.url = server.url;
    return issuer;
  }

  get githubEnv(): Record<string, string> {
    return {
      ACTIONS_ID_TOKEN_REQUEST_URL: `${this.url}/token?api-version=2.0`,
      ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'job-credential',
    };
  }

  /** Signs with a new key from now on. */
  async rotate(): Promise<void> {
    const { publicKey, privateKey } = await generateKeyPair('RS256');
    this.signer = { kid: randomUUID(), key: privateKey };
    this.published.push({ ...(await exportJWK(publicKey)), kid: this.signer.kid, alg: 'RS256' });
  }

  token(claims: object): Promise<string> {
    const exp = Math.floor(Date.now() / 1000) + 300;
    return new SignJWT({ iss: this.url, aud: AUDIENCE, sub: 'job', exp, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: this.signer.kid })
      .sign(this.signer.key);
  }

  private async answer({ pathname, searchParams }: URL, authorization?: string): Promise<object | undefined> {
    if (this.down) return undefined;
    if (pathname === '/.well-known/openid-configuration')
      return { issuer: this.url, jwks_uri: `${this.url}/keys` };
    if (pathname === '/keys') return { keys: this.published };
    if (authorization !== 'Bearer job-credential') return undefined;
    const exp = Math.floor(Date.now() / 1000) + this.jobTokenSeconds - 30;
    const value = await this.token({
      exp,
      jti: randomUUID(),
      ...this.jobClaims,
      aud: searchParams.get('audience'),
    });
    this.issued.push(value);
    return { value };
  }
}
