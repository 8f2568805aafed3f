import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { cloudServices } from '#client';
import { blockOf, HOST, thing } from '../support/cloud.js';
import { SsoLedger } from '../support/identity-provider/index.js';
import { ENGINES, type Engine, waitFor, Workspace } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

describeInBrowser([...ENGINES], "an engine's login", () => {
  let browser: Browser;
  let sso: SsoLedger;
  beforeAll(async () => {
    [browser, sso] = await Promise.all([startBrowser(), SsoLedger.start()]);
  });

  /** Returns the engine's directory and the token that it saved. */
  async function login(engine: Engine, signIn: (ui: Visit) => Promise<void>) {
    const files = { 'backend.tf': blockOf('cloud', 'dev', `name = "${engine}"`), 'main.tf': thing('a') };
    // Without a PATH it finds no browser to open, and prints the link.
    const workspace = new Workspace(engine, { files, env: { TF_CLI_CONFIG_FILE: undefined, PATH: '' } });
    const settings = join(workspace.env.HOME!, '.terraform.d');
    mkdirSync(settings);
    const host = { [HOST]: { services: cloudServices(sso.ledger.url) } };
    appendFileSync(join(settings, 'host.tfrc.json'), JSON.stringify({ host }));
    const command = workspace.spawn(['login', HOST], { input: 'yes\n' });
    const [, link] = await command.waitForOutput(/\/ui\/(authorize\?\S+)\n/);
    const ui = await Visit.anonymous(browser, sso.ledger);
    await ui.open(link!);
    await signIn(ui);
    expect(await ui.accessibilityFindings()).toEqual([]);
    await ui.button('Sign it in').click();
    expect(await command.finished).toMatchObject({ code: 0 });
    // The engine may be gone before the browser has its last page.
    await ui.page.waitForURL((url) => url.origin !== sso.ledger.url).catch(() => undefined);
    const { credentials } = JSON.parse(readFileSync(join(settings, 'credentials.tfrc.json'), 'utf8'));
    return { workspace, ui, token: credentials[HOST].token };
  }

  it("by single sign-on gives Terraform the person's grants, past a sign-out and until a revocation", async () => {
    const { workspace, ui } = await login('terraform', async (ui) => {
      await ui.button('Continue with single sign-on').click();
      await ui.page.getByLabel('Account').fill('alice');
      await ui.button('Go on').click();
      await ui.sees(['It will act as alice@example.com', 'writer of dev/*, reader of prod/*']);
    });
    await ui.open('account');
    await ui.sees(['by terraform login or tofu login']);
    const sessions = () => sso.ledger.cli.json(['session', 'list']);
    const inBrowser = (await sessions()).find(({ client }: any) => client === 'browser');
    await ui.button('Sign out').click();
    await waitFor('the sign-out', async () => (await sessions()).length === 1);

    await workspace.init();
    await workspace.apply();
    expect(await sso.ledger.cli.json(['versions', '--state', 'dev/terraform'])).toMatchObject([
      { actor: 'alice@example.com' },
    ]);
    await sso.ledger.cli.run(['session', 'revoke', inBrowser.id]);
    expect([(await workspace.attempt(['plan'])).stderr, await sessions()]).toEqual([
      expect.stringContaining('unauthorized'),
      [],
    ]);
  });

  it('by a token gives OpenTofu one of its own', async () => {
    const { workspace, ui, token } = await login('tofu', async (ui) => {
      await ui.page.getByLabel('Token').fill(sso.ledger.token);
      await ui.button('Sign in').click();
      await ui.sees(['It will act as admin']);
    });
    expect(token).not.toBe(sso.ledger.token);
    await workspace.init();
    await ui.open('history?state=dev/tofu');
    await ui.sees(['hosted here as the workspace dev/tofu']);
  });
});
