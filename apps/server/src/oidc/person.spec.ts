import { personOf } from './person.js';
import { parseTrustFile } from './trust-file.js';

const RULES = `
    - { claims: { email: '*@Example.com' }, role: reader, scope: '*' }
    - claims: { groups: [developers, testers] }
      grants: [{ role: writer, scope: dev/* }, { role: reader, scope: '*' }]`;

const settingsWith = (more = '', rules = RULES) =>
  parseTrustFile(`sign_in:
  issuer: https://id.test
  client_id: tfledger
  url: https://ledger.test/
  ${more}
  rules: ${rules}`).signIn!;

const email = 'a@example.com';

describe('the settings of sign-in', () => {
  it('have defaults', () => {
    expect(settingsWith()).toMatchObject({
      url: 'https://ledger.test',
      scopes: ['openid', 'email'],
      sessionMs: 12 * 3_600_000,
    });
  });

  it.each([
    ['session_lifetime: 31d', RULES, 'up to 30d'],
    ['session_lifetime: 12', RULES, 'must be a duration'],
    ['client_secret: x', RULES, 'unknown key'],
    ['', '[{ claims: {}, role: reader, scope: a }]', 'admit everyone'],
    ['', "[{ claims: { email: '*@*', email_verified: true }, role: reader, scope: a }]", 'admit everyone'],
    ['', '[{ claims: { groups: a }, scope: a, grants: [{ role: reader, scope: a }] }]', 'grants beside'],
    ['', '[{ claims: { groups: a }, grants: [{ role: reader }] }]', 'grants[0].scope is missing'],
  ])('name the flaw in %j %j', (more, rules, message) => {
    expect(() => settingsWith(more, rules)).toThrow(message);
  });
});

describe('a person', () => {
  it('has the grants of every rule that matches, once each', () => {
    const person = personOf(
      { email: 'A@example.COM', email_verified: true },
      { groups: ['testers'] },
      settingsWith(),
    );
    expect([person.email, person.grants.grants]).toEqual([
      email,
      [
        { role: 'reader', scope: '*' },
        { role: 'writer', scope: 'dev/*' },
      ],
    ]);
  });

  it.each([
    ['as text', { email, email_verified: 'true' }, {}, ''],
    ['only at the UserInfo endpoint', { email }, { email, email_verified: true }, ''],
    ["by Entra ID's claim", { email, xms_edov: true }, { email }, ''],
    ['by its domain', { email }, {}, 'verified_domains: Example.com'],
  ])('is verified %s', (_how, idToken, userInfo, more) => {
    expect(personOf(idToken, userInfo, settingsWith(more)).email).toBe(email);
  });

  it.each([
    [{ email }, {}, '', 'email_unverified'],
    [{ email }, { email: 'b@example.com', email_verified: true }, '', 'email_unverified'],
    [{ email, email_verified: false }, {}, 'verified_domains: example.com', 'email_unverified'],
    [{ email, email_verified: 'false', xms_edov: true }, {}, '', 'email_unverified'],
    [{ email: 'a@not-example.com' }, {}, 'verified_domains: example.com', 'email_unverified'],
    [{ email: 'admin', email_verified: true }, {}, '', 'no_email'],
    [{ email: 'ci:job@example.com', email_verified: true }, {}, '', 'no_email'],
    [{ email: 'a@other.test@example.com', email_verified: true }, {}, '', 'no_email'],
    [{ email: 'a@other.test', email_verified: true }, {}, '', 'no_matching_rule'],
  ])('is refused with %j and %j', (idToken, userInfo, more, code) => {
    expect(() => personOf(idToken, userInfo, settingsWith(more))).toThrow(expect.objectContaining({ code }));
  });

  it("does not become another by Unicode's lower case", () => {
    const claims = { email: '\u212aim@example.com', email_verified: true };
    expect(personOf(claims, {}, settingsWith()).email).not.toBe('kim@example.com');
  });
});
