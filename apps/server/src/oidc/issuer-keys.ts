import { createLocalJWKSet, createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { LedgerError } from '#core';
import { isSafeKeySource } from './file-values.js';

const TIMEOUT_MS = 5000;

/** How often a token with an unknown key may cause a request to the issuer. */
const REFRESH_COOLDOWN_MS = 5000;

type RemoteKeys = ReturnType<typeof createRemoteJWKSet>;

async function discover(issuer: string): Promise<RemoteKeys> {
  const response = await fetch(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`, {
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`Discovery answered ${response.status}`);
  const { jwks_uri: url = '' } = (await response.json()) as { jwks_uri?: string };
  if (!isSafeKeySource(url)) throw new Error('Discovery gave no https:// jwks_uri');
  return createRemoteJWKSet(new URL(url), {
    timeoutDuration: TIMEOUT_MS,
    cooldownDuration: REFRESH_COOLDOWN_MS,
  });
}

/** The issuer's signing keys, fetched on first use, so that the server starts while the issuer is down. */
export function issuerKeys(issuer: string): JWTVerifyGetKey {
  let discovery: Promise<RemoteKeys> | undefined;
  return async (header, token) => {
    let remote: RemoteKeys | undefined;
    try {
      remote = await (discovery ??= discover(issuer));
      return await remote(header, token);
    } catch (cause) {
      if (!remote) discovery = undefined;
      if (cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JOSENotSupported) throw cause;
      // An outage of the issuer must not fail an apply that began before it.
      const known = remote?.jwks();
      if (known?.keys.some(({ kid }) => kid === header.kid)) return createLocalJWKSet(known)(header, token);
      throw new LedgerError('unavailable', 'issuer_unavailable', `The keys of ${issuer} cannot be fetched.`, {
        remedy: "Try again. The server's log has the cause.",
        cause,
      });
    }
  };
}
