import { decodeJwt, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from 'jose';
import { grantsOf, LedgerError, orUndefined, storedGrants, type Clock, type Principal } from '#core';
import { unlessExpired, type Authenticator } from '#features/access';
import { issuerKeys } from './issuer-keys.js';
import { matchingRules } from './rules.js';
import type { TrustedIssuer } from './trust-file.js';

const CLOCK_SKEW_SECONDS = 30;

function refused(message: string, remedy: string): LedgerError {
  return new LedgerError('unauthenticated', 'bad_id_token', message, { remedy });
}

function explain(error: unknown, { audience }: TrustedIssuer): LedgerError {
  if (error instanceof LedgerError) return error;
  const claim = error instanceof errors.JWTClaimValidationFailed ? error.claim : undefined;
  if (claim === 'aud')
    return refused('The ID token is for another audience.', `Request one for the audience ${audience}.`);
  const problem = claim ? `has a missing or bad ${claim} claim` : 'is not signed by its issuer';
  return refused(`The ID token ${problem}.`, "Request a new one, and check the server's clock.");
}

/** Checks all but the expiry, which the caller judges: an expired token may still finish under its lock. */
async function verify(
  token: string,
  trusted: TrustedIssuer,
  keys: JWTVerifyGetKey,
  at: Date,
): Promise<JWTPayload> {
  try {
    const { payload } = await jwtVerify(token, keys, {
      issuer: trusted.issuer,
      audience: trusted.audience,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_SKEW_SECONDS,
      currentDate: at,
    });
    return payload;
  } catch (error) {
    throw explain(error, trusted);
  }
}

function principalOf({ name, match, rules }: TrustedIssuer, payload: JWTPayload): Principal {
  // No issued token or person has a colon in their name, so an identity from CI cannot pass for either.
  const actor = `${name}:${payload.sub}`;
  const matching = matchingRules(rules, payload).slice(0, match === 'first' ? 1 : undefined);
  if (matching.length > 0) return { actor, ...storedGrants(matching.flatMap(grantsOf)) };
  throw new LedgerError('forbidden', 'no_matching_rule', `No rule gives ${actor} a role.`, {
    remedy: "An admin adds one to the server's TFLEDGER_OIDC_FILE.",
  });
}

/** Accepts ID tokens of the trusted issuers. Nothing in a token chooses where keys are fetched from. */
export function oidcAuthenticator(issuers: readonly TrustedIssuer[], clock: Clock): Authenticator {
  const known = new Map(
    issuers.map((trusted) => [trusted.issuer, { trusted, keys: issuerKeys(trusted.issuer) }]),
  );
  return async (token) => {
    // Not verified yet: they only say which trusted issuer to check the token against.
    const claims = orUndefined(() => decodeJwt(token));
    if (!claims) return undefined;
    const source = known.get(claims.iss ?? '');
    if (!source) {
      const remedy = "An admin adds it to the server's TFLEDGER_OIDC_FILE.";
      throw refused("The ID token's issuer is not trusted.", remedy);
    }
    const now = clock();
    const expiresAt = new Date((Number(claims.exp) + CLOCK_SKEW_SECONDS) * 1000);
    const at = expiresAt <= now ? new Date(Number(claims.exp) * 1000) : now;
    const payload = await verify(token, source.trusted, source.keys, at);
    return unlessExpired(principalOf(source.trusted, payload), expiresAt, now);
  };
}
