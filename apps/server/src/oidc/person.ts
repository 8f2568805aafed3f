import { grantsOf, LedgerError, storedGrants } from '#core';
import { isEmail, normalEmail, type Person } from '#features/access';
import { matchingRules, type Claims } from './rules.js';
import type { SignInSettings } from './sign-in-settings.js';

type Terms = Pick<SignInSettings, 'verifiedDomains' | 'rules'>;

/** Some providers send booleans as text. */
const YES: readonly unknown[] = [true, 'true'];

function refused(code: string, message: string, remedy: string): LedgerError {
  return new LedgerError('forbidden', code, message, { remedy });
}

/** What is said of one email must not vouch for another, so only sources that name the same one count. */
function verifiedEmail(sources: readonly Claims[], { verifiedDomains }: Terms): string {
  const emails = sources.map(({ email }) => (typeof email === 'string' ? normalEmail(email) : undefined));
  const email = emails.find(Boolean);
  if (email === undefined || !isEmail(email)) {
    const remedy = 'Add one to your account there, or have an admin release the email claim to tfledger.';
    throw refused('no_email', 'The identity provider gave no usable email address.', remedy);
  }
  // Entra ID has no email_verified, and can send xms_edov in its place.
  const said = sources
    .filter((_source, index) => emails[index] === email)
    .flatMap((claims) => claims.email_verified ?? claims.xms_edov ?? []);
  if (said.some((answer) => !YES.includes(answer))) {
    const remedy = 'Verify it there, and sign in again.';
    throw refused('email_unverified', `The identity provider has not verified ${email}.`, remedy);
  }
  if (said.length > 0 || verifiedDomains.includes(email.slice(email.indexOf('@') + 1))) return email;
  throw refused(
    'email_unverified',
    `The identity provider does not say whether ${email} is verified.`,
    'An admin has it send email_verified or xms_edov or, if nobody there can choose their own address, lists the domain in sign_in.verified_domains.',
  );
}

/** The ID token's word counts before that of the UserInfo endpoint. */
export function personOf(idToken: Claims, userInfo: Claims, terms: Terms): Person {
  const email = verifiedEmail([idToken, userInfo], terms);
  const matching = matchingRules(terms.rules, { ...userInfo, ...idToken, email });
  if (matching.length > 0) return { email, grants: storedGrants(matching.flatMap(grantsOf)) };
  throw refused(
    'no_matching_rule',
    `No rule gives ${email} a role.`,
    "An admin adds you to a group that has one, or adds a rule to the server's TFLEDGER_OIDC_FILE.",
  );
}
