import { LedgerError, messageOf, type Clock } from '#core';
import { thirdPartyFetch, type Environment, type TokenSource } from '#local';

const TIMEOUT_MS = 30_000;
/** GitHub's tokens last five minutes. Renewing after one leaves four to a program that is given it, such as `init`. */
const MAX_REUSE_MS = 60_000;

interface IdToken {
  readonly value: string;
  readonly renewAt: number;
  readonly expiresAt: number;
}

/** Zero if the token does not say, so that it is used only once. */
function expiryOf(token: string): number {
  const claims = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
  return Number(/"exp"\s*:\s*(\d+)/.exec(claims)?.[1] ?? 0) * 1000;
}

/** ID tokens for the server, each replaced well before it expires. */
export class GithubIdentity implements TokenSource {
  private readonly issued: IdToken[] = [];
  private readonly listeners: ((token: string) => void)[] = [];
  private renewal: Promise<string> | undefined;

  private constructor(
    private readonly endpoint: string,
    private readonly credential: string,
    private readonly audience: string,
    private readonly clock: Clock,
  ) {}

  /** Undefined outside a GitHub Actions job that has the permission `id-token: write`. */
  static of(serverUrl: string, env: Environment, clock: Clock): GithubIdentity | undefined {
    const { ACTIONS_ID_TOKEN_REQUEST_URL: endpoint, ACTIONS_ID_TOKEN_REQUEST_TOKEN: credential } = env;
    // The audience never comes from the server, which could otherwise ask for a token meant for a cloud.
    const audience = env.TFLEDGER_OIDC_AUDIENCE || serverUrl.replace(/\/$/, '');
    return endpoint && credential ? new GithubIdentity(endpoint, credential, audience, clock) : undefined;
  }

  async current(): Promise<string> {
    const last = this.issued.at(-1);
    if (last && this.clock().getTime() < last.renewAt) return last.value;
    try {
      return await (this.renewal ??= this.renew().finally(() => (this.renewal = undefined)));
    } catch (cause) {
      if (last && this.clock().getTime() < last.expiresAt) return last.value;
      const reason = messageOf(cause).replace(/\.$/, '');
      throw new LedgerError('unavailable', 'no_id_token', `GitHub gave no ID token: ${reason}.`, {
        remedy: 'Run the job again, or set TFLEDGER_TOKEN.',
        cause,
      });
    }
  }

  watch(listener: (token: string) => void): void {
    this.listeners.push(listener);
    for (const { value } of this.issued) listener(value);
  }

  private async renew(): Promise<string> {
    const url = new URL(this.endpoint);
    url.searchParams.set('audience', this.audience);
    const response = await thirdPartyFetch(url.href, {
      headers: { authorization: `Bearer ${this.credential}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const { value } = JSON.parse(text) as { value: string };
    const [now, expiresAt] = [this.clock().getTime(), expiryOf(value)];
    this.issued.push({ value, expiresAt, renewAt: now + Math.min(MAX_REUSE_MS, (expiresAt - now) / 2) });
    for (const listener of this.listeners) listener(value);
    return value;
  }
}
