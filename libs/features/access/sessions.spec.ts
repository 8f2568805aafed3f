import { sessionOperations } from '#contract';
import type { Principal } from '#core';
import { ADMIN, InProcessLedger } from '../../../test/support/in-process.js';
import type { IdentityProvider } from './identity-provider.js';
import { isSessionRevoked, sessionAuthenticator, tokenForBrowser } from './sessions.js';
import { beginSso, finishSso } from './sso.js';
import { beginLogin, claimLogin } from './terminal-login.js';

const HOUR_MS = 3_600_000;
const { listSessions, revokeSession, signOut } = sessionOperations;

/** Its answer is the person's email. */
const provider: IdentityProvider = {
  loginPage: 'https://ledger.test/ui/login',
  sessionMs: HOUR_MS,
  begin: () => Promise.resolve({ url: '', checks: { state: '', nonce: '', verifier: '' } }),
  finish: (email) => Promise.resolve({ email, grants: { role: 'writer', scope: 'dev/*' } }),
};

let server: InProcessLedger;
beforeEach(async () => {
  server = await InProcessLedger.open();
});

const pass = (ms: number) => (server.now = new Date(server.now.getTime() + ms));
const callerOf = async (token: string) => (await sessionAuthenticator(server.ledger)(token))!;
const listedFor = async (caller: Principal) =>
  (await server.ask(listSessions, {}, caller)).items.map(({ actor, client }) => `${actor} ${client}`);

async function signIn(response: string, userCode?: string, { ledger } = server): Promise<string> {
  const { flow } = await beginSso(ledger, provider, userCode);
  return (await finishSso(ledger, provider, { flow, response })).token!;
}

async function login(email: string): Promise<string> {
  const { userCode, deviceCode } = beginLogin(server.ledger, provider, 'a@host');
  await signIn(email, userCode);
  return (await claimLogin(server.ledger, deviceCode)).token!;
}

describe('a session', () => {
  it('expires, and is then not listed', async () => {
    const token = await signIn('a@x');
    pass(HOUR_MS - 1);
    expect(await listedFor(await callerOf(token))).toEqual(['a@x browser']);
    pass(1);
    await expect(callerOf(token)).rejects.toMatchObject({
      code: 'token_expired',
      remedy: expect.stringContaining('tfledger login'),
    });
    expect(await listedFor(ADMIN)).toEqual([]);
  });

  it('is not opened by its id alone', async () => {
    const { session } = await callerOf(await signIn('a@x'));
    expect(await callerOf(`tfl_guess.${session!.id}`)).toBeUndefined();
  });

  it('is seen and revoked only by its person, or an admin of all states', async () => {
    const token = await signIn('a@x');
    const { id } = (await callerOf(token)).session!;
    const others: Principal[] = [
      await callerOf(await signIn('b@x')),
      { actor: 'a@x', role: 'writer', scope: '*' },
      {
        actor: 'lead',
        grants: [
          { role: 'admin', scope: 'dev/*' },
          { role: 'reader', scope: '*' },
        ],
      },
    ];
    for (const other of others) {
      expect(await listedFor(other)).not.toContain('a@x browser');
      await expect(server.ask(revokeSession, { session: id }, other)).rejects.toMatchObject({
        code: 'unknown_session',
      });
    }
    expect(await listedFor(ADMIN)).toEqual(['b@x browser', 'a@x browser']);
    await server.ask(revokeSession, { session: id }, await callerOf(await signIn('a@x')));
    await expect(callerOf(token)).rejects.toMatchObject({ code: 'session_ended' });
  });

  it('stops its runs when it is revoked, and not when it is signed out', async () => {
    const caller = await callerOf(await signIn('a@x'));
    const { id } = caller.session!;
    await server.ask(signOut, {}, caller);
    expect(await isSessionRevoked(server.ledger, id)).toBe(false);
    await server.ask(revokeSession, { session: id });
    expect(await isSessionRevoked(server.ledger, id)).toBe(true);
  });

  it("takes with it the browser's that it opened, which lasts no longer", async () => {
    const token = await login('a@x');
    const terminal = (await callerOf(token)).session!;
    pass(1000);
    const opened = await tokenForBrowser(server.ledger, token);
    const browser = (await callerOf(opened)).session!;
    expect(browser.expiresAt).toBe(terminal.expiresAt);
    await server.ask(revokeSession, { session: terminal.id });
    await expect(callerOf(opened)).rejects.toMatchObject({ code: 'session_ended' });
    expect(await isSessionRevoked(server.ledger, browser.id)).toBe(true);
    expect(await listedFor(ADMIN)).toEqual([]);
  });

  it('comes of a flow once, and within ten minutes', async () => {
    const begin = async () => ({ ...(await beginSso(server.ledger, provider, undefined)), response: 'a@x' });
    const [first, late] = [await begin(), await begin()];
    await finishSso(server.ledger, provider, first);
    await expect(finishSso(server.ledger, provider, first)).rejects.toMatchObject({ code: 'sign_in_spent' });
    pass(600_001);
    await expect(finishSso(server.ledger, provider, late)).rejects.toMatchObject({ code: 'sign_in_expired' });
  });
});

describe("a terminal's login", () => {
  it('stores nothing until a person signs in, at any server, and gives the token to the terminal alone', async () => {
    const { userCode, deviceCode } = beginLogin(server.ledger, provider, 'a@host');
    expect(await claimLogin(server.ledger, deviceCode)).toEqual({});
    expect(await server.rows('SELECT type FROM log')).toEqual([]);

    const other = await InProcessLedger.open(server);
    expect(
      await signIn('a@x', ` ${userCode.toLowerCase().replaceAll('-', '\u2013')} `, other),
    ).toBeUndefined();
    const claim = await claimLogin(server.ledger, deviceCode);
    expect(await claimLogin(other.ledger, deviceCode)).toEqual(claim);
    expect(await callerOf(claim.token!)).toMatchObject({ actor: 'a@x' });
    await expect(signIn('b@x', userCode)).rejects.toMatchObject({ code: 'sign_in_spent' });
  });

  it('has a code that lasts as long as it says', async () => {
    const { userCode, deviceCode, expiresAt } = beginLogin(server.ledger, provider, undefined);
    server.now = new Date(Date.parse(expiresAt) - 1);
    await beginSso(server.ledger, provider, userCode);
    pass(1);
    await expect(signIn('a@x', userCode)).rejects.toMatchObject({ code: 'bad_user_code' });
    pass(60_000);
    await expect(claimLogin(server.ledger, deviceCode)).rejects.toMatchObject({ code: 'login_expired' });
  });
});
