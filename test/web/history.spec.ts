// History, Resources and the actions on a state say what happened, and whose doing it was.
import type { Browser } from 'playwright-core';
import { Ledger, stateOf, waitFor } from '../support/index.js';
import { stateText } from '../support/state-files.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: false, args: [] };

describeInBrowser([], 'the history of a state in the UI', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
  });

  it("shows a version's own change under its author, and a range under all of its writers", async () => {
    for (const [index, name] of ['ann', 'bob', 'cyd', 'dee', 'eve'].entries()) {
      const { token } = await ledger.api('/tokens', { body: { name, role: 'writer' } });
      const body = stateOf(index + 1, { a: { id: 'a', by: name }, b: { id: 'b', size: index } });
      await ledger.download('/state/team', { body, token });
    }
    const ui = await Visit.to(browser, ledger, 'history?state=team');
    await ui.page.getByRole('spinbutton').fill('4');
    await ui.page.waitForURL(/from=4/);
    await ui.link(/^v2\b/).click();
    await ui.sees(['by−"ann"+"bob"'], ui.part('Differences'));
    await ui.sees(['v2bob'], ui.part('Comparison'));

    await ui.page.getByRole('spinbutton').fill('4');
    await ui.sees(
      ['From v4 back to v2', 'reverse of 2 versions, written by cyd, dee.'],
      ui.part('Comparison'),
    );
    expect(await ui.part('Comparison').innerText()).not.toContain('bob');
    await ui.open('history?state=team&from=2');
    await ui.sees(['From v2 to v5', 'sum of 3 versions, written by cyd, dee, eve.'], ui.part('Comparison'));

    expect([...(await ui.accessibilityFindings()), ...ui.problems]).toEqual([]);
  });

  it('marks the outside change that a version took in, as blame does', async () => {
    const before = { id: 'logs', acl: 'private', size: 1 };
    const drifted = { ...before, acl: 'public-read' };
    await ledger.writeState('drifted', stateOf(1, { logs: before }));
    const { id, token } = await ledger.api('/states/drifted/runs', {
      body: { command: 'drift-check', context },
    });
    const change = { actions: ['update'], before, after: drifted };
    const resource_drift = [{ address: 'test_thing.logs', type: 'test_thing', change }];
    const body = { format_version: '1.2', errored: false, resource_drift };
    await ledger.api(`/runs/${id}/artifacts/plan-json`, { method: 'PUT', body, token });
    const records = [{ type: 'PlanRecorded', at: 0, mode: 'refresh-only', refreshed: true, targets: [] }];
    await ledger.api(`/runs/${id}/records`, { body: { first: 0, records }, token });
    await ledger.writeState('drifted', stateOf(2, { logs: { ...drifted, size: 2 } }));

    const ui = await Visit.to(browser, ledger, 'history?state=drifted');
    const row = (name: RegExp) => ui.page.getByRole('row', { name }).first();
    await ui.sees([/outside change(before|between)/], row(/^acl/));
    await ui.sees([/^size−1\+2$/], row(/^size/));
    await ui.sees(["partly not by this version's writer"], ui.part('Differences'));
    expect(await ui.accessibilityFindings()).toEqual([]);
    await ui.link('test_thing.logs').click();
    await ui.sees(['(outside change)'], row(/^acl/));

    const { stdout } = await ledger.cli.run(['diff', '1', '2', '--state', 'drifted']);
    expect(stdout).toMatch(/acl.*an outside change, drift #1\)\n.*size: 1 -> 2\n/);
    expect(ui.problems).toEqual([]);
  });

  it('previews a rollback by effect, the forgotten first and outputs too, and names its target', async () => {
    const write = (serial: number, size: number, url: string, more = {}) => {
      const nodes = Array.from({ length: 60 }, (_, n) => [
        `x_node.n[${n}]`,
        { attributes: { id: `n${n}`, size } },
      ]);
      const outputs = { url: { value: url, type: 'string' } };
      return ledger.writeState(
        'fleet',
        stateText({ ...Object.fromEntries(nodes), ...more }, { serial, outputs }),
      );
    };
    const newer = { 'x_queue.newer': { attributes: { id: 'q' } } };
    await write(1, 1, 'old');
    await write(2, 2, 'old', newer);
    await write(3, 2, 'new', newer);

    const ui = await Visit.to(browser, ledger, 'history?state=fleet&at=2');
    await ui.button('Roll back').click();
    await ui.sees(['1 output changed', 'output.urlreverted'], ui.part('Preview'));
    expect(await ui.part('Preview').innerText()).not.toContain('No object');

    await ui.open('history?state=fleet&at=1');
    await ui.button('Roll back').click();
    await ui.sees(
      ['1 object forgotten60 objects reverted1 output changed', 'output.url'],
      ui.part('Preview'),
    );
    await ui.sees(['x_queue.newerforgotten'], ui.part('Preview').getByRole('listitem').first());
    const { stdout } = await ledger.cli.run(['rollback', '1', '--dry-run', '--state', 'fleet']);
    expect(stdout).toMatch(
      /^ADDRESS.*\nx_queue.newer +forgotten[^]*output.url[^]*60 objects reverted, 1 output/,
    );

    await ui.part('Reason').fill('It was a mistake');
    await ui.part('Reason').press('Enter');
    await ui.sees(['Rollback to v1'], ui.part('Comparison'));
    await ui.link(/^v4 rollback to v1/).waitFor();
    expect((await ledger.cli.run(['versions', '--state', 'fleet'])).stdout).toContain('rollback to 1');
    expect(ui.problems).toEqual([]);
  });

  it('restores a deleted state to its last version', async () => {
    await ledger.writeState('gone', stateOf(1, { a: { id: 'a' } }));
    await ledger.api('/states/gone', { method: 'DELETE' });
    const ui = await Visit.to(browser, ledger, 'history?state=gone');
    await ui.button('Restore').click();
    await ui.sees(['1 object revived'], ui.part('Preview'));
    await ui.part('Reason').fill('It is still in use');
    await ui.part('Reason').press('Enter');
    await ui.page.getByText('This state is deleted').waitFor({ state: 'detached' });
    expect((await ledger.readState('gone')).toString()).toBe(stateOf(2, { a: { id: 'a' } }));
  });

  it('tells the story of the object that had the address then', async () => {
    const first = { id: 'i-first', size: 'large', password: 'the-first-password' };
    await ledger.writeState('swap', stateOf(1, { blue: { ...first, size: 'small' } }));
    await ledger.writeState('swap', stateOf(2, { blue: first }));
    await ledger.writeState('swap', stateOf(3, { blue_old: first }));
    await ledger.writeState('swap', stateOf(4, { blue_old: first, blue: { id: 'i-second', size: 'tiny' } }));

    const ui = await Visit.to(browser, ledger, 'resources?state=swap&address=test_thing.blue&at=2');
    await ui.sees(['"large"v2admin'], ui.part('Attributes').getByRole('row', { name: /^size/ }));
    await ui.sees([/moved.*"small"\+"large".*created/], ui.part('Change history'));
    await ui.sees(['has moved to test_thing.blue_old']);
    await ui.sees(['password'], ui.part('Secrets'));
    expect(await ui.part('Resource').textContent()).not.toContain('i-second');

    await ui.page.getByRole('slider').fill('4');
    await ui.sees(['i-second'], ui.part('Change history'));
    expect(await ui.part('Change history').textContent()).not.toContain('i-first');
    expect(
      await ledger.cli.json(['blame', 'test_thing.blue', 'size', '--at', '2', '--state', 'swap']),
    ).toMatchObject([{ after: 'small' }, { after: 'large' }]);
    expect(ui.problems).toEqual([]);
  });

  it("says that it is loading while another version's values are still shown", async () => {
    for (const serial of [1, 2])
      await ledger.writeState('slow', stateOf(serial, { a: { id: `id-${serial}` } }));
    const ui = await Visit.to(browser, ledger, 'resources?state=slow&address=test_thing.a');
    await ui.sees(['id-2'], ui.part('Attributes'));
    let answer = () => {};
    const held = new Promise<void>((resolve) => (answer = resolve));
    await ui.page.route(/\/objects\?.*at=1/, (route) => held.then(() => route.continue()));

    const asked = ui.page.waitForRequest(/\/objects\?.*at=1/);
    await ui.button('Previous version').click();
    await asked;
    const sign = ui.page.locator('.slider-bar').getByRole('status');
    await waitFor('the old values to fade', () =>
      ui.page.evaluate("getComputedStyle(document.querySelector('.split')).opacity < 0.5"),
    );
    await ui.page.waitForTimeout(500);
    expect(await sign.isVisible()).toBe(true);
    answer();
    await sign.waitFor({ state: 'detached' });
    expect(await ui.part('Attributes').innerText()).toContain('id-1');
  });

  it('refuses an unlock after the lock was replaced', async () => {
    await ledger.writeState('held', stateOf(1, {}));
    const { id } = await ledger.api('/states/held/lock', { body: { reason: 'The first freeze' } });
    const ui = await Visit.to(browser, ledger, 'history?state=held');
    await ui.button('Unlock').click();
    await ui.part('Reason').fill('The freeze is over');

    // The page must not see the moment without a lock, which would close the dialog.
    let replaced = () => {};
    const held = new Promise<void>((resolve) => (replaced = resolve));
    await ui.page.route(/\/states\/held$/, (route) => held.then(() => route.continue()));
    await ledger.api('/states/held/unlock', { body: { id } });
    const second = await ledger.api('/states/held/lock', { body: { reason: 'The second freeze' } });
    replaced();

    await ui.part('Reason').press('Enter');
    await ui.sees(['The state is locked by admin'], ui.page.getByRole('dialog').getByRole('alert'));
    expect((await ledger.api('/states/held')).lock.id).toBe(second.id);
  });
});
