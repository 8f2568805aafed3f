import type { Browser } from 'playwright-core';
import { Ledger, stateOf } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const OPEN = "SELECT state, address FROM resources WHERE attributes ->> '$.open'";

const CONFIGURATION = `
  resource "terraform_data" "open" { triggers_replace = "world" }
  resource "terraform_data" "later" { triggers_replace = terraform_data.open.id }`;

describeInBrowser(['terraform'], 'checks in the UI', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
  });

  it('saves a query as a check, follows its violations, and lets only admins change it', async () => {
    await ledger.writeState('prod/net', stateOf(1, { old: { open: true } }));
    await ledger.writeState('prod/net', stateOf(2, { old: { open: true, port: 22 } }));
    const ui = await Visit.to(browser, ledger, `query?scope=prod/*&sql=${encodeURIComponent(OPEN)}`);
    await ui.button('Save as a check').click();
    await ui.part('Name').fill('closed');
    await ui.button('Add').click();
    await ui.sees([/prod\/nettest_thing.oldFound in version 2, may be older/], ui.part('Violations'));

    await ledger.writeState('prod/net', stateOf(3, { old: { open: false }, new: { open: true } }));
    await ui.sees([/test_thing.newSince v3admin/], ui.part('Violations'));
    await ui.part('Show ended ones').click();
    await ui.sees([/test_thing.oldended.*Ended in v3/], ui.part('Violations'));
    await ui.button('Make blocking').click();
    await ui.page.getByRole('dialog').getByRole('button', { name: 'Make blocking' }).click();
    await ui.sees([/closed.*1 violationblocking/], ui.part('Checks'));

    await ledger.writeState('prod/net', stateOf(4, {}));
    await ui.sees(['passing'], ui.part('Checks'));
    await ledger.writeState('prod/sealed', { encrypted_data: 'AAAA', encryption_version: 'v0', serial: 1 });
    await ui.sees(['prod/sealed'], ui.part('Could not run'));
    expect(await ui.page.innerText('main')).not.toContain('passing');
    expect(await ui.accessibilityFindings()).toEqual([]);

    const writer = await ledger.api('/tokens', { body: { name: 'ci', role: 'writer' } });
    const other = await Visit.to(browser, ledger, 'checks', writer.token);
    await other.link('Open in the query page').waitFor();
    expect(await other.button(/Add a check|blocking|Remove/).count()).toBe(0);
    await other.link('Open in the query page').click();
    await other.sees([OPEN], other.part('SQL'));
    expect([...ui.problems, ...other.problems]).toEqual([]);

    await ui.button('Remove').click();
    await ui.page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
    await ui.sees(['No checks yet']);
  });

  it("says on a run's page what its plan would violate, and what is not known yet", async () => {
    const sql = "SELECT address FROM resources WHERE attributes -> '$.triggers_replace' LIKE '%world%'";
    await ledger.api('/checks', { body: { name: 'private', sql, scope: 'app', blocking: true } });
    const workspace = ledger.workspace('terraform', 'app', { 'main.tf': CONFIGURATION });
    await workspace.init();
    await ledger.cliIn(workspace).run(['plan']);

    const ui = await Visit.to(
      browser,
      ledger,
      `query?scope=app&sql=${encodeURIComponent('SELECT id AS run FROM runs')}`,
    );
    await ui.part('Rows').getByRole('link').click();
    await ui.sees(
      [
        'would be refused by private',
        /1 new violation.*terraform_data.open/,
        /unknown until apply.*terraform_data.later/,
      ],
      ui.part('Checks'),
    );
    expect(await ui.accessibilityFindings()).toEqual([]);
    expect(ui.problems).toEqual([]);
  });
});
