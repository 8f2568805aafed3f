// States that the demo does not have: none, huge, cyclic and unreadable ones.
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Browser } from 'playwright-core';
import { changedInstance, History } from '../../bench/workload/history.js';
import { Ledger, lockInfo, stateFixture, stateOf, waitFor } from '../support/index.js';
import { setFirstEventReadable } from '../support/unreadable-event.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const HUGE = 10_000;
const FEW_ELEMENTS = 2000;

describeInBrowser([], 'the UI', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
  });

  it('says what to do with an empty ledger, and shows the first state as it arrives', async () => {
    const ui = await Visit.to(browser, ledger, '');
    await ui.sees(['No states yet', 'tfledger import']);
    await ledger.writeState('first', stateOf(1, { a: { id: 'a' } }));
    await ui.sees(['first'], ui.part('States'));

    await ui.open('history?state=frist');
    await ui.sees(['There is no state named frist', /Did you mean.*first/]);
    await ui.open('history?state=first&at=7');
    await ui.sees(['There is no version 7']);
  });

  it('marks a state that is set aside, and says which lists lack it', async () => {
    const own = await Ledger.start();
    for (const serial of [1, 2]) await own.writeState('bad', stateOf(serial, { a: { id: 'shared' } }));
    await own.writeState('good', stateOf(1, { a: { id: 'shared' } }));
    setFirstEventReadable(own, 'bad', false);
    await own.api('/rebuild', { method: 'POST' });

    const ui = await Visit.to(browser, own, '');
    await ui.sees([/set aside.*bad/], ui.part('Needs attention'));
    await ui.open('history?state=bad');
    await ui.sees(['written by a newer tfledger', 'tfledger rebuild --state bad']);
    await ui.open('search?value=shared');
    await ui.sees(['Lists across states may lack what is in bad', 'test_thing.a']);
  });

  it('draws a small part of 10,000 instances, and reaches any of them', async () => {
    for (const version of new History(HUGE).take(2)) await ledger.writeState('huge', version);
    await waitFor('the state to be projected', async () => (await ledger.fetch('/api/v1/states/huge')).ok);
    const ui = await Visit.to(browser, ledger, 'resources?state=huge');
    const expectFewElements = async () =>
      expect(await ui.page.locator('*').count()).toBeLessThan(FEW_ELEMENTS);

    await ui.part('Resources').press('End');
    await ui.page.locator(`[aria-posinset="${HUGE}"] a:focus`).waitFor();
    await expectFewElements();

    const { address } = changedInstance(HUGE);
    await ui.page.getByRole('searchbox').fill(address);
    await ui.link(address).click();
    await ui.sees([/updated.*created/], ui.part('Change history'));
    await ui.link('Show in graph').click();
    await ui.page.locator('.graph-box [aria-current]').waitFor();
    await expectFewElements();

    await ui.open('history?state=huge&at=1');
    await ui.sees(['created'], ui.part('Differences'));
    await expectFewElements();
    expect(ui.problems).toEqual([]);
  });

  it('marks cycles and deposed objects', async () => {
    await ledger.writeState('cyclic', stateFixture('terraform-1.15-dependency-cycle'));
    await ledger.writeState('deposed', stateFixture('terraform-1.15-rich-tainted-deposed'));
    const ui = await Visit.to(browser, ledger, 'graph?state=cyclic');
    await ui.sees(['Cycle 1 of 1']);
    await ui
      .link(/ cycle$/)
      .first()
      .waitFor();
    expect(await ui.accessibilityFindings()).toEqual([]);

    await ui.open('findings?state=deposed');
    await ui
      .link(/deposed object/)
      .first()
      .click();
    await ui.sees(['Change history']);
    await ui.link('Show in graph').click();
    await ui.sees(['deposed'], ui.page.locator('.graph-box [aria-current]'));
    await ui.sees(['destroyed'], ui.part('If it is replaced'));
    expect(ui.problems).toEqual([]);
  });

  it('taints an object in a cycle, whose impact has no order', async () => {
    await ledger.writeState('knot', stateFixture('terraform-1.15-dependency-cycle'));
    const ui = await Visit.to(browser, ledger, 'resources?state=knot&address=terraform_data.a');
    await ui.page.getByRole('button', { name: 'Taint' }).click();
    await ui.sees([/Its impact has no order/]);
    await ui.page.getByLabel('Reason').fill('to break the cycle');
    await ui.page.keyboard.press('Enter');
    await ui.page.getByRole('button', { name: 'Untaint' }).waitFor();
  });

  it('says how much a quick plan without changes did not read', async () => {
    const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
    const { id, token } = await ledger.api('/states/quick/runs', { body: { command: 'plan', context } });
    const body = { format_version: '1.2', errored: false };
    await ledger.api(`/runs/${id}/artifacts/plan-json`, { method: 'PUT', token, body });
    const partial = {
      by: 'quick',
      objects: 1200,
      unread: 1100,
      neverSeen: 0,
      oldestSeen: '2026-03-01T10:00:00.000Z',
    };
    const records = [{ type: 'PlanRecorded', at: 1, mode: 'normal', refreshed: false, targets: [], partial }];
    await ledger.api(`/runs/${id}/records`, { token, body: { first: 0, records } });
    const ui = await Visit.to(browser, ledger, 'runs?state=quick');
    await ui.link(/no changes, 1100 not read/).click();
    await ui.sees([
      'It did not read 1,100 objects.',
      'did not read 1,100 of 1,200 objects',
      'Last seen at 2026-03-01T10:00:00Z',
    ]);
  });

  it('does not say "No changes" of a plan that changes an output, or of one that failed', async () => {
    const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
    for (const plan of [
      { errored: true },
      { errored: false, output_changes: { url: { actions: ['update'] } } },
    ]) {
      const { id, token } = await ledger.api('/states/unwritten/runs', {
        body: { command: 'plan', context },
      });
      const body = { format_version: '1.2', ...plan };
      await ledger.api(`/runs/${id}/artifacts/plan-json`, { method: 'PUT', token, body });
      const records = [{ type: 'PlanRecorded', at: 1, mode: 'normal', refreshed: true, targets: [] }];
      await ledger.api(`/runs/${id}/records`, { token, body: { first: 0, records } });
    }
    const ui = await Visit.to(browser, ledger, 'runs?state=unwritten');
    await ui.sees(['unwritten'], ui.part('States'));
    for (const [summary, shown] of [
      [/1 output change/, 'output.url'],
      [/plan failed/, 'What it would change is not known'],
    ] as const) {
      await ui.link(summary).click();
      await ui.link(/^Plan/).click();
      await ui.sees([shown]);
      expect(await ui.accessibilityFindings()).toEqual([]);
      await ui.open('runs?state=unwritten');
    }
    expect(ui.problems).toEqual([]);
  });

  it('points to a refused write', async () => {
    await ledger.writeState('forked', stateOf(2, { a: { id: 'a' } }));
    expect((await ledger.fetch('/state/forked', { body: stateOf(1, {}) })).status).toBe(409);
    const ui = await Visit.to(browser, ledger, '');
    await ui.link(/^refused forked 1 write/).click();
    await ui.sees([/serial is not above/]);
    expect(ui.problems).toEqual([]);
  });

  it('calls for the rotation of an old secret', async () => {
    const body = stateOf(1, { database: { id: 'db', password: 'written-long-ago' } });
    await ledger.api('/states/old/imports?time=2020-01-01T00:00:00Z', { body });
    const ui = await Visit.to(browser, ledger, '');
    await ui.link(/^overdue old 1 secret/).click();
    await ui.sees([/test_thing.database.*password.*overdue/], ui.part('Overdue secrets'));
    expect(ui.problems).toEqual([]);
  });

  it('says why an encrypted state shows nothing', async () => {
    await ledger.writeState('encrypted', stateFixture('tofu-1.11-encrypted-pbkdf2'));
    const ui = await Visit.to(browser, ledger, 'graph?state=encrypted');
    await ui.sees(['cannot be read: encrypted', 'tfledger export']);
    expect(ui.problems).toEqual([]);
  });

  it('refuses an action whose preview is out of date', async () => {
    await ledger.writeState('busy', stateOf(1, { a: { id: 'a' } }));
    const ui = await Visit.to(browser, ledger, 'resources?state=busy&address=test_thing.a');
    await ui.button('Taint').click();
    await ui.part('Reason').fill('It is broken');
    await ledger.writeState('busy', stateOf(2, { a: { id: 'another' } }));
    await ui.sees(['Version 2']);
    await ui.part('Reason').press('Enter');
    await ui.page.getByRole('alert').waitFor();
    expect(await ledger.api('/states/busy')).toMatchObject({ version: 2 });
  });

  it("forces an engine's lock, after a warning", async () => {
    await ledger.download('/state/stuck', { method: 'LOCK', body: lockInfo() });
    const ui = await Visit.to(browser, ledger, 'history?state=stuck');
    await ui.button('Unlock').click();
    await ui.sees(['An engine holds this lock', 'someone@somewhere']);
    await ui.part('Reason').fill('The laptop is gone');
    await ui.button('Force unlock').click();
    await ui.button('Unlock').waitFor({ state: 'detached' });
    expect((await ledger.api('/log?type=LockForced')).items).toMatchObject([{ note: 'The laptop is gone' }]);
  });

  it('says when the server is away, and goes on when it is back', async () => {
    const ledger = await Ledger.start();
    await ledger.writeState('away', stateOf(1, { a: { id: 'a' } }));
    const ui = await Visit.to(browser, ledger, 'history?state=away');
    await ui.sees(['test_thing.a']);
    await ledger.kill();
    await ui.link('Runs').click();
    await ui.sees(['cannot be reached']);
    await ledger.restart();
    await ui.sees(['not recorded']);
    await ui.page.getByRole('alert').first().waitFor({ state: 'detached' });
  });

  it('says where the chain is broken', async () => {
    await ledger.writeState('forged', stateOf(1, {}));
    const ui = await Visit.to(browser, ledger, 'audit');
    const store = new Database(join(ledger.dataDir, 'ledger.sqlite'));
    store.exec('UPDATE events SET hash = zeroblob(32) WHERE position = 1').close();
    await ui.button('Verify the chain').click();
    await ui.sees(['does not verify', 'at revision 0'], ui.part('Faults'));
  });
});
