// The graph in the UI: the impact that it shows, and finding one's way in it.
import type { Browser } from 'playwright-core';
import { Ledger, waitFor } from '../support/index.js';
import { stateText } from '../support/state-files.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const STACK = `
  resource "terraform_data" "database" {}
  resource "terraform_data" "cache" {}
  resource "terraform_data" "app" { input = terraform_data.database.id }
  resource "terraform_data" "schema" { triggers_replace = terraform_data.database.id }
  output "url" { value = "postgres://\${terraform_data.database.id}:5432" }
  output "region" { value = "eu-west-1" }`;

describeInBrowser(['terraform'], 'the graph in the UI', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
  });

  it('shows the effects of a recorded plan, and the states that read an object, as they arrive', async () => {
    const stack = ledger.workspace('terraform', 'stack', { 'main.tf': STACK });
    const reader = ledger.workspace('terraform', 'reader', {
      'main.tf': `
        data "terraform_remote_state" "stack" {
          backend = "http"
          config  = { address = "${ledger.url}/state/stack" }
        }
        resource "terraform_data" "client" { input = data.terraform_remote_state.stack.outputs.url }`,
    });
    await Promise.all([stack.init(), reader.init()]);
    await stack.apply();
    const cli = ledger.cliIn(stack);
    const ui = await Visit.to(browser, ledger, 'graph?state=stack&node=terraform_data.database');
    await ui.sees(['appmay change'], ui.part('If it is replaced'));

    await reader.apply();
    const reached = ['Outputs that may change: url.', 'reader as', 'terraform_data.clientholds url'];
    await ui.sees(reached, ui.part('States that read this one'));
    await ui.page.locator('[data-affected=true]').getByTitle('state:reader').waitFor();
    await ui.button('Taint').click();
    await ui.sees(reached, ui.part('Preview'));
    await ui.button('Close').click();
    expect((await cli.run(['impact', 'terraform_data.database'])).stdout).toMatch(
      /reader reads this state as .*\n {2}terraform_data.client holds url\n/,
    );
    expect(await cli.json(['impact', 'terraform_data.cache', '--readers'])).toEqual([
      {
        state: 'reader',
        address: 'data.terraform_remote_state.stack',
        outputs: [],
        dependants: [{ address: 'terraform_data.client', holds: [] }],
      },
    ]);

    const { token } = await ledger.api('/tokens', { body: { name: 'own', role: 'reader', scope: 'stack' } });
    const scoped = await ledger.api('/states/stack/impact?target=terraform_data.database', { token });
    expect(scoped).toMatchObject({ readers: [], readersWithin: 'stack' });
    const limited = await Visit.to(browser, ledger, 'graph?state=stack&node=terraform_data.database', token);
    await limited.sees(['States outside stack may read this one too']);

    await cli.run(['plan', '-replace=terraform_data.database']);
    await ui.sees(['appupdated', 'schemareplaced', 'as planned'], ui.part('If it is replaced'));
    expect(await ui.accessibilityFindings()).toEqual([]);

    await ui.link('terraform_data.client').click();
    await ui.page.waitForURL(/state=reader&node=terraform_data.client/);
    expect(ui.problems).toEqual([]);
  });

  it('does not tell by the outputs that it names what a secret contains', async () => {
    const config = {
      value: { address: `${ledger.url}/state/accounts` },
      type: ['object', { address: 'string' }],
    };
    await ledger.writeState(
      'consumer',
      stateText({ 'data.terraform_remote_state.accounts': { attributes: { backend: 'http', config } } }),
    );
    const outputs = {
      password: { value: 'acme-admin!2024', type: 'string', sensitive: true },
      mailbox: { value: 'mailto:acme-admin', type: 'string' },
    };
    await ledger.writeState(
      'accounts',
      stateText({ 'x_user.u': { attributes: { login: 'acme-admin' } } }, { outputs }),
    );
    const { readers } = await ledger.api('/states/accounts/impact?target=x_user.u');
    expect(readers).toMatchObject([{ state: 'consumer', outputs: ['mailbox'] }]);
  });

  it('opens on the whole graph with whole labels, and leads to a node from a search or an impact', async () => {
    const chain = Array.from({ length: 20 }, (_, n) => [
      `x_step.WIDE_WWWWMMMM_${n}`,
      { dependencies: n > 0 ? [`x_step.WIDE_WWWWMMMM_${n - 1}`] : [] },
    ]);
    const modules = {
      'module.us.x_a.b': {},
      'module.eu.x_a.b': {},
      'module.a_long_name.module.in.x_a.b': {},
    };
    await ledger.writeState('wide', stateText({ ...Object.fromEntries(chain), ...modules }));
    const ui = await Visit.to(browser, ledger, 'graph?state=wide');
    const outOfView = (selector: string) =>
      ui.page.evaluate<number>(`(() => {
        const view = document.querySelector('.viewport').getBoundingClientRect();
        return [...document.querySelectorAll('${selector}')].map((box) => box.getBoundingClientRect())
          .filter((box) => box.left < view.left || box.right > view.right || box.top < view.top || box.bottom > view.bottom)
          .length;
      })()`);
    await ui.box('module.eu.x_a.b').waitFor();
    await waitFor('the graph to fit', async () => (await outOfView('.graph-box')) === 0);
    const cut = await ui.page.evaluate(`[...document.querySelectorAll('.viewport .clip')]
      .filter((label) => label.scrollWidth > label.clientWidth).map((label) => label.textContent)`);
    expect(cut).toEqual([]);

    const selects = async (id: string) => {
      await ui.page.locator(`.graph-box [aria-current][title="${id}"]`).waitFor();
      await waitFor(`${id} to be in view`, async () => (await outOfView('.graph-box [aria-current]')) === 0);
    };
    await ui.part('Find in the graph').fill('MODULE x_a');
    await ui.sees([/^Matches3/], ui.part('Matches'));
    await ui.part('Find in the graph').fill('mmmm_0');
    await ui.part('Find in the graph').press('Enter');
    await selects('x_step.WIDE_WWWWMMMM_0');

    await ui.part('If it is replaced').getByRole('link', { name: '_18' }).click();
    await selects('x_step.WIDE_WWWWMMMM_18');
    expect(ui.problems).toEqual([]);
  });
});
