import { LedgerError, messageOf } from '#core';

const TIMEOUT_MS = 30_000;

/** A fresh ID token for the server, in a GitHub Actions job that has the permission `id-token: write`. */
export async function githubIdToken(serverUrl: string): Promise<string | undefined> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: endpoint, ACTIONS_ID_TOKEN_REQUEST_TOKEN: credential } = process.env;
  if (!endpoint || !credential) return undefined;
  try {
    const url = new URL(endpoint);
    // The audience never comes from the server, which could otherwise ask for a token meant for a cloud.
    url.searchParams.set('audience', process.env.TFLEDGER_OIDC_AUDIENCE || serverUrl.replace(/\/$/, ''));
    const response = await fetch(url, {
      headers: { authorization: `Bearer ${credential}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return ((await response.json()) as { value: string }).value;
  } catch (cause) {
    throw new LedgerError('unavailable', 'no_id_token', `GitHub gave no ID token: ${messageOf(cause)}.`, {
      remedy: 'Run the job again, or set TFLEDGER_TOKEN.',
      cause,
    });
  }
}
