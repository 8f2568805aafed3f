// First use, search, keys and tabs.
import { delimiter, dirname } from 'node:path';
import type { Browser } from 'playwright-core';
import { Ledger, pathWithCli, Program, stateOf, Workspace } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

describeInBrowser(['terraform'], 'the shell', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
    await ledger.writeState('net', stateOf(1, { a: { cidr: '10.0.0.0/16' }, b: { cidr: '10.1.0.0/16' } }));
  });

  const tokenOf = async (name: string, role: string, scope: string): Promise<string> =>
    (await ledger.api('/tokens', { body: { name, role, scope } })).token;

  it('gives first steps that work as they stand', async () => {
    const token = await tokenOf('newcomer', 'writer', 'team/*');
    const ui = await Visit.to(browser, ledger, '', token);
    await ui.sees(['No states match team/*', ledger.url]);
    const [backend = '', commands = ''] = await ui.page.locator('pre').allInnerTexts();
    const { dir, env, enginePath } = new Workspace('terraform', {
      files: { 'backend.tf': backend, 'main.tf': 'resource "terraform_data" "a" {}' },
    });
    const PATH = dirname(enginePath) + delimiter + pathWithCli();
    await new Program(['sh', '-ec', commands]).run([], {
      cwd: dir,
      env: { ...env, PATH, TFLEDGER_TOKEN: token },
      input: 'yes\n',
    });
    await ui.sees(['team/network', 'succeeded'], ui.part('States'));
  });

  it("shows a token's role and scope, and links the API", async () => {
    const ui = await Visit.to(browser, ledger, '', await tokenOf('auditor', 'reader', 'other/*'));
    await ui.sees(['auditor', 'reader of other/*'], ui.part('Account'));
    await ui.sees(['No states match other/*', 'sees no state outside it']);
    expect(await ui.page.innerText('main')).not.toMatch(/No states yet|tfledger apply/);
    const reference = await fetch((await ui.link('API reference').getAttribute('href'))!);
    expect(await reference.text()).toContain('<title>tfledger API</title>');
  });

  it('searches twice with /, and leaves the search with Escape', async () => {
    const ui = await Visit.to(browser, ledger, 'runs?state=net');
    const { keyboard } = ui.page;
    await keyboard.type('/10.0.0.0/16\n');
    await ui.sees(['test_thing.a'], ui.part('Results'));
    await keyboard.type('/10.1.0.0/16\n');
    await ui.sees(['test_thing.b'], ui.part('Results'));

    await keyboard.type('/abandoned');
    await keyboard.press('Escape');
    expect(await ui.part('Search all history').inputValue()).toBe('');
    await keyboard.press('j');
    await ui.sees(['test_thing.b'], ui.page.locator('a:focus'));
    await keyboard.press('Escape');
    await ui.page.waitForURL(/runs\?state=net$/);
  });

  it('forgets a stray g', async () => {
    const ui = await Visit.to(browser, ledger, 'runs?state=net');
    await ui.page.keyboard.press('g');
    await ui.page.waitForTimeout(1600);
    await ui.page.keyboard.type('a');
    expect(ui.page.url()).toMatch(/runs\?state=net$/);
    await ui.page.keyboard.type('ga');
    await ui.page.waitForURL(/audit$/);
  });

  it('loads eight tabs, and keeps each up to date', async () => {
    const ui = await Visit.to(browser, ledger, '');
    const tabs = [ui.page];
    while (tabs.length < 8) {
      const tab = await ui.page.context().newPage();
      const streaming = tab.waitForResponse(/\/api\/v1\/events/);
      await tab.goto(`${ledger.url}/ui/`);
      await streaming;
      tabs.push(tab);
    }
    await ledger.writeState('late', stateOf(1, {}));
    for (const tab of tabs) await tab.getByRole('main').getByRole('link', { name: 'late' }).waitFor();
  });
});
