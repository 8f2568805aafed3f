import { isDuration, parseDurationMs, type JsonValue } from '#core';
import { normalEmail } from '#features/access';
import { choice, flaw, list, mapping, safeUrl, text } from './file-values.js';
import { readRule, type TrustRule } from './rules.js';

const KEYS = [
  ...['issuer', 'client_id', 'client_auth', 'url', 'scopes'],
  ...['session_lifetime', 'verified_domains', 'rules'],
];
const DEFAULT_LIFETIME = '12h';
const MAX_LIFETIME = '30d';

/** Everyone who can sign in at the provider has the same values for these. */
const COMMON_CLAIMS = new Set(['iss', 'aud', 'azp', 'email_verified', 'xms_edov']);

export interface SignInSettings {
  readonly issuer: string;
  readonly clientId: string;
  /** How the client's secret is sent. */
  readonly clientAuth: 'post' | 'basic';
  /** Where browsers reach tfledger, without a trailing slash. */
  readonly url: string;
  readonly scopes: readonly string[];
  readonly sessionMs: number;
  /** Emails in these count as verified when the provider does not say. */
  readonly verifiedDomains: readonly string[];
  /** All that match count. */
  readonly rules: readonly TrustRule[];
}

function readPersonRule(value: JsonValue, where: string): TrustRule {
  const rule = readRule(value, where);
  const narrows = ([claim, globs]: [string, readonly string[]]): boolean =>
    !COMMON_CLAIMS.has(claim) && !globs.some((glob) => /^[*@.]+$/.test(glob));
  if (!Object.entries(rule.claims).some(narrows)) {
    const remedy = "Name a group, or your domain as in email: '*@example.com'.";
    throw flaw(where, 'would admit everyone who has an account at the provider', remedy);
  }
  const { email } = rule.claims;
  return email ? { ...rule, claims: { ...rule.claims, email: email.map(normalEmail) } } : rule;
}

function readLifetimeMs(value: JsonValue | undefined, where: string): number {
  const given = text(value ?? DEFAULT_LIFETIME, where);
  const ms = isDuration(given) ? parseDurationMs(given) : 0;
  if (ms > 0 && ms <= parseDurationMs(MAX_LIFETIME)) return ms;
  throw flaw(where, `must be a duration of up to ${MAX_LIFETIME}, such as ${DEFAULT_LIFETIME}`);
}

function readOwnUrl(value: JsonValue | undefined, where: string): string {
  const { origin, pathname } = new URL(safeUrl(value, where));
  return origin + pathname.replace(/\/$/, '');
}

function texts(value: JsonValue | undefined, where: string): string[] {
  return value === undefined ? [] : list([value].flat(), where, text);
}

export function readSignIn(value: JsonValue, where: string): SignInSettings {
  const fields = mapping(value, where, KEYS);
  return {
    issuer: safeUrl(fields.issuer, `${where}.issuer`),
    clientId: text(fields.client_id, `${where}.client_id`),
    clientAuth: choice(fields.client_auth, `${where}.client_auth`, ['post', 'basic']),
    url: readOwnUrl(fields.url, `${where}.url`),
    scopes: [...new Set(['openid', 'email', ...texts(fields.scopes, `${where}.scopes`)])],
    sessionMs: readLifetimeMs(fields.session_lifetime, `${where}.session_lifetime`),
    verifiedDomains: texts(fields.verified_domains, `${where}.verified_domains`).map(normalEmail),
    rules: list(fields.rules, `${where}.rules`, readPersonRule),
  };
}
