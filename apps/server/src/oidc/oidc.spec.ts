import { SignJWT, UnsecuredJWT } from 'jose';
import { AUDIENCE, OidcIssuer } from '../../../../test/support/oidc-issuer.js';
import { oidcAuthenticator } from './authenticator.js';
import { parseTrustFile } from './trust-file.js';

const fileWith = (rules: string, issuer = 'https://ci.test') => `issuers:
  - name: ci
    issuer: ${issuer}
    audience: ${AUDIENCE}
    rules: ${rules}
`;

describe('the trust file', () => {
  it('keeps ids and booleans as text', () => {
    const {
      issuers: [issuer],
    } = parseTrustFile(
      fileWith(
        '[{ claims: { project_id: 0090071992547409931, ref_protected: true }, role: writer, scope: prod/* }]',
      ),
    );
    expect(issuer?.rules).toEqual([
      {
        claims: { project_id: ['0090071992547409931'], ref_protected: ['true'] },
        role: 'writer',
        scope: 'prod/*',
      },
    ]);
  });

  it.each(['\r\n', '\r'])('takes %j as the end of a line', (end) => {
    const file = fileWith('[{ claims: { project_id: 1 }, role: reader, scope: a }]');
    expect(parseTrustFile(file.replaceAll('\n', end))).toEqual(parseTrustFile(file));
  });

  it.each([
    ['{}', 'other users'],
    ['{ ref: refs/heads/main }', 'other users'],
    ['{ repository_visibility: private }', 'other users'],
    ['{ ref_path: refs/heads/main, deployment_tier: production }', 'other users'],
    ["{ sub: 'repo:*' }", 'other users'],
    ["{ repository: [acme/a, 'acme*'] }", 'other users'],
    ['{ project_id: [] }', 'project_id must be a list'],
    ['{ project_id: { a: b } }', 'must be text'],
  ])('refuses the claims %s', (claims, message) => {
    expect(() => parseTrustFile(fileWith(`[{ claims: ${claims}, role: reader, scope: a }]`))).toThrow(
      message,
    );
  });

  it.each([
    ['', 'top level must be a mapping'],
    [fileWith('[{ claims: { sub: a }, role: boss, scope: a }]'), 'rules[0].role must be one of'],
    [fileWith('[{ claims: { sub: a }, role: reader }]'), 'scope is missing'],
    [fileWith('[{ claims: { sub: a }, role: reader, scopes: a }]'), 'unknown key "scopes"'],
    [fileWith('[{ claims: { sub: a }, role: reader, scope: * }]'), 'line 5'],
    [fileWith('[{ claims: { sub: a }, role: reader, scope: */net }]'), 'alias'],
    ['- '.repeat(101), 'nested too deeply'],
    [fileWith('[]', 'http://ci.test'), 'https://'],
  ])('names the flaw in %j', (file, message) => {
    expect(() => parseTrustFile(file)).toThrow(message);
  });
});

describe('ID tokens', () => {
  const RULES = `
      - { claims: { repository: acme/infra, ref: [refs/heads/main, refs/tags/v*] }, role: writer, scope: prod/* }
      - { claims: { repository: acme/* }, role: planner, scope: '*' }`;
  const main = { repository: 'acme/infra', ref: 'refs/heads/main' };
  let issuer: OidcIssuer;
  let check: ReturnType<typeof oidcAuthenticator>;
  const login = async (claims: object) => check(await issuer.token(claims));
  const skipAhead = (ms: number) => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + ms);

  beforeEach(async () => {
    issuer = await OidcIssuer.start();
    check = oidcAuthenticator(
      parseTrustFile(fileWith(RULES, issuer.url)).issuers,
      () => new Date(Date.now()),
    );
  });
  afterEach(() => jest.restoreAllMocks());

  it('get the role and scope of the first rule that matches, with one fetch of the keys', async () => {
    expect(await login(main)).toEqual({ actor: 'ci:job', role: 'writer', scope: 'prod/*' });
    expect(await login({ ...main, ref: 'refs/tags/v1' })).toMatchObject({ role: 'writer' });
    expect(await login({ ...main, ref: 'refs/heads/main2' })).toMatchObject({ role: 'planner', scope: '*' });
    expect(await login({ repository: 'acme/infra' })).toMatchObject({ role: 'planner' });
    expect(await check('tfl_not-a-jwt')).toBeUndefined();
    expect(issuer.requests).toEqual(['/.well-known/openid-configuration', '/keys']);
  });

  it('get those of every rule that matches only if the file says so', async () => {
    const file = `${fileWith(RULES, issuer.url)}    match: all\n`;
    check = oidcAuthenticator(parseTrustFile(file).issuers, () => new Date());
    expect((await login(main))?.grants).toEqual([
      { role: 'writer', scope: 'prod/*' },
      { role: 'planner', scope: '*' },
    ]);
  });

  it.each([
    [{ repository: 'acme-two/infra' }, 'no_matching_rule'],
    [{ aud: 'another' }, 'bad_id_token'],
    [{ exp: undefined }, 'bad_id_token'],
    [{ sub: undefined }, 'bad_id_token'],
    [{ nbf: 4e9 }, 'bad_id_token'],
    [{ exp: 1e9 }, 'token_expired'],
  ])('are refused with %j', async (claims, code) => {
    await expect(login({ ...main, ...claims })).rejects.toMatchObject({ code });
  });

  it('are refused unless the trusted issuer signed them, and no other issuer is contacted', async () => {
    const other = await OidcIssuer.start();
    const claims = { ...main, iss: issuer.url, aud: AUDIENCE, sub: 'job', exp: 4e9 };
    const tokens = [
      await other.token(main),
      await other.token(claims),
      await other.token({ ...claims, exp: 1e9 }),
      new UnsecuredJWT(claims).encode(),
      await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
    ];
    for (const token of tokens) await expect(check(token)).rejects.toMatchObject({ code: 'bad_id_token' });
    expect(other.requests).toEqual([]);
  });

  it("follow the issuer's new key", async () => {
    await login(main);
    await issuer.rotate();
    skipAhead(6000);
    expect(await login(main)).toMatchObject({ role: 'writer' });
  });

  it('ask for a retry while the keys were never fetched, and outlast a later outage', async () => {
    issuer.down = true;
    await expect(login(main)).rejects.toMatchObject({ kind: 'unavailable' });
    issuer.down = false;
    await login(main);
    issuer.down = true;
    skipAhead(3_600_000);
    expect(await login(main)).toMatchObject({ role: 'writer' });
    expect(issuer.requests.slice(-2)).toEqual(['/keys', '/keys']);
  });
});
