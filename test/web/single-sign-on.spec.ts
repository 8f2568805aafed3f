import type { Browser } from 'playwright-core';
import { type Account, SsoLedger } from '../support/identity-provider/index.js';
import { type Ledger, lockInfo, stateOf, waitFor } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

describeInBrowser([], 'single sign-on', () => {
  let browser: Browser;
  let sso: SsoLedger;
  let ledger: Ledger;
  beforeAll(async () => {
    [browser, sso] = await Promise.all([startBrowser(), SsoLedger.start()]);
    ledger = sso.ledger;
    for (const state of ['dev/app', 'prod/app']) {
      await ledger.writeState(state, stateOf(1, { a: { id: 'a' } }));
      await ledger.download(`/state/${state}`, { method: 'LOCK', body: lockInfo() });
    }
  });

  async function continueAs(ui: Visit, account: Account): Promise<void> {
    await ui.button('Continue with single sign-on').click();
    await ui.page.getByLabel('Account').fill(account);
    await ui.button('Go on').click();
  }

  const statusOf = async (token: string) => (await ledger.fetch('/api/v1/identity', { token })).status;

  it('comes back to the link, offers what the role on each state allows, and signs out on the server', async () => {
    const ui = await Visit.anonymous(browser, ledger);
    await ui.open('history?state=dev/app');
    await continueAs(ui, 'alice');
    await ui.sees(['alice@example.com', 'writer of dev/*, reader of prod/*']);
    expect(ui.page.url()).toBe(`${ledger.url}/ui/history?state=dev/app`);
    await ui.button('Unlock').waitFor();
    await ui.open('history?state=prod/app');
    await ui.sees(['Locked by admin from someone@somewhere']);
    expect(await ui.button('Unlock').count()).toBe(0);
    expect(ui.problems.filter((problem) => !problem.includes(sso.issuer))).toEqual([]);

    const token = await ui.page.evaluate<string>("sessionStorage.getItem('tfledger-token')");
    expect(await statusOf(token)).toBe(200);
    await ui.button('Sign out').click();
    await waitFor('the end of the session', async () => (await statusOf(token)) === 401);
    await ui.button('Continue with single sign-on').waitFor();
    expect(await ui.accessibilityFindings()).toEqual([]);
  });

  it('says why a person is refused', async () => {
    const ui = await Visit.anonymous(browser, ledger);
    await ui.open('');
    await continueAs(ui, 'unverified');
    await ui.sees(['has not verified root@example.com', 'Verify it there']);
  });

  it("signs nobody in by a link to someone else's answer", async () => {
    const ui = await Visit.anonymous(browser, ledger);
    await ui.open(`callback${(await sso.visit('bob')).response}`);
    await ui.sees(['began in another tab']);
    expect(ui.page.url()).toBe(`${ledger.url}/ui/`);
  });

  it('signs a terminal in by its code, whose tfledger ui then gets a session of its own', async () => {
    const cli = sso.newMachine();
    const { command, link, code } = await sso.startLogin(cli);
    const ui = await Visit.anonymous(browser, ledger);
    await ui.page.goto(link);
    await ui.page.getByLabel('Code').fill(code.slice(0, -1));
    await ui.button('Continue with single sign-on').click();
    await ui.sees(['mistyped or has expired']);
    expect(await ui.accessibilityFindings()).toEqual([]);
    await ui.page.getByLabel('Code').fill(code.toLowerCase());
    await continueAs(ui, 'bob');
    await ui.sees(['The terminal is signed in as bob@example.com']);
    expect(await command.finished).toMatchObject({ code: 0 });

    await ui.page.goto((await cli.json(['ui', '--no-open'])).url);
    await ui.link('bob@example.com').waitFor();
    expect(await cli.json(['session', 'list'])).toHaveLength(2);
    await ui.button('Sign out').click();
    await waitFor('the sign-out', async () => (await cli.json(['session', 'list'])).length === 1);
  });

  it("lets an admin revoke someone's session, whose browser is then signed out", async () => {
    const token = await sso.signIn('root');
    const [person, admin] = [
      await Visit.to(browser, ledger, '', token),
      await Visit.to(browser, ledger, 'account'),
    ];
    const entry = admin.part('Sessions').getByRole('listitem').filter({ hasText: 'root@example.com' });
    await entry.waitFor();
    expect(await admin.accessibilityFindings()).toEqual([]);
    await entry.getByRole('button').click();
    await admin.page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
    await entry.waitFor({ state: 'detached' });
    await person.sees(['The session of root@example.com was revoked']);
  });
});
