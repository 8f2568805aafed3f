import { APPLY, createAnswered, createSent, PASSWORD, planCreating } from '../support/cut-off-run.js';
import { Ledger, stateOf } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

describeInBrowser([], 'doubts in the UI', () => {
  it('shows the conflict of a late write, keeps the report, and lists the doubts until they are dismissed', async () => {
    const [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
    const { id, token } = await ledger.api('/states/prod/runs', { body: APPLY });
    for (const [kind, body] of Object.entries(planCreating(['a', 'b', 'c'])))
      await ledger.api(`/runs/${id}/artifacts/${kind}`, { method: 'PUT', body, token });
    const records = [
      { type: 'PlanRecorded', at: 0, mode: 'normal', refreshed: true, targets: [] },
      { type: 'ApplyStarted', at: 0 },
      ...[createSent(1, 'a'), createAnswered(1, 'a-1'), createSent(2, 'b'), createAnswered(2, 'b-1')],
      createSent(3, 'c'),
      { type: 'RunFinished', at: 0, outcome: 'failed', exitCode: 1 },
    ];
    await ledger.api(`/runs/${id}/records`, { body: { first: 0, records }, token });

    const ui = await Visit.to(browser, ledger, `run?state=prod&id=${id}`);
    await ui.button('Recover').click();
    await ui.part('Reason').fill('The machine was lost');
    await ledger.writeState('prod', stateOf(1, { a: { id: 'a-2' } }));
    await ui.part('Reason').press('Enter');
    await ui.sees(['has changed since the preview']);
    await ui.page.getByRole('alert').getByRole('button').click();
    await ui.sees([/test_thing.aconflict/], ui.part('Preview'));
    await ui.part('Reason').press('Enter');
    await ui.sees(['The machine was lost', /test_thing.aconflict/, 'test_thing.b'], ui.part('Recovery'));
    await ui.link('2 open doubts').waitFor();

    await ui.open('');
    await ui.link(/^in doubt prod 2 calls/).click();
    await ui.sees(
      [/test_thing.c.*unanswered.*name-3/, /test_thing.a.*may be duplicated.*a-1/],
      ui.part('Doubts'),
    );
    expect(await ui.page.content()).not.toContain(PASSWORD);
    expect(await ui.accessibilityFindings()).toEqual([]);

    const reader = await ledger.api('/tokens', { body: { name: 'auditor', role: 'reader' } });
    const reading = await Visit.to(browser, ledger, 'findings?state=prod', reader.token);
    await reading.sees(['test_thing.c'], reading.part('Doubts'));
    expect(await reading.button('Dismiss').count()).toBe(0);

    await ui.button('Dismiss').first().click();
    await ui.part('Reason').fill('Not in the console');
    await ui.part('Reason').press('Enter');
    await ui.link('1 open doubt').waitFor();
    expect((await ledger.api('/log?type=DoubtsSettled')).items).toMatchObject([
      {
        note: 'Not in the console',
        data: { how: 'dismissed', doubts: [{ address: 'test_thing.c' }], open: 1 },
      },
    ]);
    expect(ui.problems).toEqual([expect.stringContaining('409')]);
  });
});
