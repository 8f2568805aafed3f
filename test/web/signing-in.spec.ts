import { request } from 'node:http';
import type { Browser, Route } from 'playwright-core';
import { Cli, isolatedLedgerEnv, Ledger, serveOnLoopback, stateOf } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
  await ledger.writeState('prod/net', stateOf(1, { a: { id: 'a' } }));
});

describe('the pages', () => {
  it.each(['/', '/ui', '/ui/graph?state=x', '/ui/audit/'])(
    'serves %s to anyone, under a strict policy',
    async (path) => {
      const response = await ledger.fetch(path, { token: null });
      expect(await response.text()).toContain('<div id="root">');
      const policy = response.headers.get('content-security-policy');
      expect(policy).toContain("default-src 'none'");
      expect(policy).not.toMatch(/unsafe|\*|https?:|data:/);
    },
  );

  it('has no page in place of a missing script', async () => {
    expect((await ledger.fetch('/ui/assets/gone.js')).status).toBe(404);
  });

  it('is served by tfledger ui itself when no server runs', async () => {
    const command = new Cli({ env: isolatedLedgerEnv() }).spawn(['ui', '--no-open'], { server: true });
    const [link] = await command.waitForOutput(/^http\S+\n/m);
    expect((await fetch(link)).status).toBe(200);
    await command.kill('SIGTERM');
    expect((await command.finished).code).toBe(0);
  });
});

describeInBrowser([], 'signing in', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await startBrowser();
  });

  it('takes the link of tfledger ui once, and leaves nothing in the URL or the history', async () => {
    const { url } = await ledger.cli.json(['ui', '--no-open', '--state', 'prod/net']);
    expect(url).not.toContain(ledger.token);
    const ui = await Visit.anonymous(browser, ledger);
    await ui.page.goto(url);
    await ui.sees(['test_thing.a']);
    expect(await ui.page.evaluate('navigation.entries().map((entry) => entry.url)')).toEqual([
      `${ledger.url}/ui/history?state=prod%2Fnet`,
    ]);
    expect(await ui.page.evaluate('JSON.stringify(localStorage) + document.cookie')).not.toContain(
      ledger.token,
    );

    const secondTab = await ui.page.context().newPage();
    await secondTab.goto(`${ledger.url}/ui/audit`);
    await secondTab.getByText('SignedIn').first().waitFor();
    expect(ui.problems).toEqual([]);

    const late = await Visit.anonymous(browser, ledger);
    await late.page.goto(url);
    await late.sees(['was used or has expired']);
  });

  it('takes a pasted token, and lets go of it when it is revoked', async () => {
    const { token } = await ledger.api('/tokens', { body: { name: 'visitor', role: 'reader' } });
    const ui = await Visit.anonymous(browser, ledger);
    await ui.open('');
    await ui.part('Token').fill('wrong');
    await ui.button('Sign in').click();
    await ui.sees(['The token is unknown']);
    expect(await ui.accessibilityFindings()).toEqual([]);

    await ui.part('Token').fill(` ${token} `);
    await ui.button('Sign in').click();
    await ui.sees(['Nothing needs attention']);
    await ledger.api('/tokens/visitor', { method: 'DELETE' });
    await ui.button('Sign in').waitFor();
  });

  it('works behind a proxy that adds a path', async () => {
    const proxy = await serveOnLoopback((incoming, response) => {
      const { url = '', method, headers } = incoming;
      if (!url.startsWith('/infra/')) return void response.writeHead(404).end();
      const forwarded = request(ledger.url + url.slice('/infra'.length), { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
      );
      incoming.pipe(forwarded.on('error', () => response.destroy()));
    });
    const { url } = await ledger.cli.json(['ui', '--no-open'], {
      env: { TFLEDGER_URL: `${proxy.url}/infra` },
    });
    const ui = await Visit.anonymous(browser, ledger);
    await ui.page.goto(url);
    await ui.link('prod/net').first().click();
    await ui.link('Graph').click();
    await ui.page.reload();
    await ui.box('test_thing.a').waitFor();
  });

  it('signs a new tab in when the open tab is slow to answer', async () => {
    const ui = await Visit.to(browser, ledger, '');
    await ui.page.evaluate(`{
      const { postMessage } = BroadcastChannel.prototype;
      BroadcastChannel.prototype.postMessage = function (message) {
        window.answer = () => postMessage.call(this, message);
      };
    }`);
    const secondTab = await ui.page.context().newPage();
    await secondTab.goto(`${ledger.url}/ui/audit`);
    await secondTab.getByRole('button', { name: 'Sign in' }).waitFor();
    await ui.page.evaluate('(function wait() { window.answer ? answer() : setTimeout(wait, 10); })()');
    await secondTab.getByText('SignedIn').first().waitFor();
    expect(secondTab.url()).toBe(`${ledger.url}/ui/audit`);
  });

  it('signs out a tab that is still signing in', async () => {
    const ui = await Visit.to(browser, ledger, '');
    const secondTab = await ui.page.context().newPage();
    const held = new Promise<Route>((resolve) => void secondTab.route('**/api/**', resolve, { times: 1 }));
    await secondTab.goto(`${ledger.url}/ui/`);
    const identityRequest = await held;
    await secondTab.evaluate(`window.heard = new Promise((resolve) => {
      window.channel = new BroadcastChannel('tfledger-token');
      channel.onmessage = ({ data }) => data === 'sign-out' && resolve();
    }); 0`);
    await ui.button('Sign out').click();
    await secondTab.evaluate('heard');
    await identityRequest.continue();
    await secondTab.getByRole('button', { name: 'Sign in' }).waitFor();
    expect(await secondTab.evaluate('sessionStorage.length')).toBe(0);
  });

  it('stays signed out when a tab that was on another site goes back', async () => {
    const elsewhere = await serveOnLoopback((_request, response) => response.end('Another site'));
    const ui = await Visit.to(browser, ledger, '');
    const secondTab = await ui.page.context().newPage();
    await secondTab.goto(`${ledger.url}/ui/`);
    await secondTab.getByRole('button', { name: 'Sign out' }).waitFor();
    await secondTab.goto(elsewhere.url);
    await ui.button('Sign out').click();
    await secondTab.goBack();
    await secondTab.getByRole('button', { name: 'Sign in' }).waitFor();
    expect(await secondTab.evaluate('sessionStorage.length')).toBe(0);
    await ui.page.reload();
    await ui.part('Token').fill(ledger.token);
    await ui.button('Sign in').click();
    await ui.button('Sign out').waitFor();
    await ui.page.reload();
    await ui.button('Sign out').waitFor();
  });

  it('lets go of a revoked token that is answered with 429', async () => {
    const ledger = await Ledger.start();
    const { token } = await ledger.api('/tokens', { body: { name: 'leaver', role: 'reader' } });
    const ui = await Visit.to(browser, ledger, '', token);
    for (let tries = 0; tries < 20; tries++) await ledger.fetch('/api/v1/states', { token: 'mistyped' });
    await ledger.api('/tokens/leaver', { method: 'DELETE' });
    await ui.sees(['This token is refused too']);
    await ui.button('Sign in').waitFor();
    expect(await ui.page.evaluate('sessionStorage.length')).toBe(0);
  });

  it('signs out in every tab', async () => {
    const ui = await Visit.to(browser, ledger, '');
    const secondTab = await ui.page.context().newPage();
    await secondTab.goto(`${ledger.url}/ui/`);
    await secondTab.getByRole('button', { name: 'Sign out' }).click();
    await ui.button('Sign in').waitFor();
    await ui.page.reload();
    await ui.button('Sign in').waitFor();
  });
});
