import type { Browser } from 'playwright-core';
import { Ledger, stateOf, waitFor } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

/** More than the first page of the list holds. */
const WRITES = 230;

describeInBrowser([], 'the audit log', () => {
  let ledger: Ledger;
  let browser: Browser;
  let events: { cursor: string; time: string }[];
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
    await ledger.writeState('lone', stateOf(1, { a: { id: 'a' } }));
    for (let serial = 1; serial <= WRITES; serial++) await ledger.writeState('busy', stateOf(serial, {}));
    events = await ledger.cli.json(['log', '--state', 'busy', '--type', 'StateWritten']);
  });

  it('filters by the times that its rows show in New York, and a link means the same in Tokyo', async () => {
    const view = 'audit?state=lone&type=StateWritten';
    const ui = await Visit.to(browser, ledger, view, ledger.token, { timezoneId: 'America/New_York' });
    const shown = await ui
      .button(/StateWritten/)
      .locator('code')
      .first()
      .innerText();
    expect(await ui.part('Time zone').inputValue()).toBe('America/New_York');

    await ui.part('Until').fill('2020-01-01');
    await ui.sees(['No events', 'read in America/New_York']);
    for (const time of [shown.slice(0, 10), shown.slice(0, 16), shown]) {
      await ui.part('Since').fill(time);
      await ui.part('Until').fill(time);
      await ui.page.waitForURL(({ searchParams }) =>
        ['since', 'until'].every((name) => searchParams.get(name) === time),
      );
      await ui.page.reload();
      await ui.sees([shown], ui.part('Events'));
    }

    const link = `audit${new URL(ui.page.url()).search}`;
    const colleague = await Visit.to(browser, ledger, link, ledger.token, { timezoneId: 'Asia/Tokyo' });
    await colleague.sees([shown], colleague.part('Events'));
    expect(await colleague.part('Time zone').inputValue()).toBe('America/New_York');
    expect(ui.problems).toEqual([]);
  });

  it("leaves a script's --until at the start of its day, so that its windows do not overlap", async () => {
    const [written] = await ledger.cli.json(['log', '--state', 'lone', '--type', 'StateWritten']);
    expect(await ledger.cli.json(['log', '--state', 'lone', '--until', written.time.slice(0, 10)])).toEqual(
      [],
    );
  });

  it('opens at the event of a link, however old, and moves on with j and k', async () => {
    const ui = await Visit.to(browser, ledger, 'audit');
    for (const version of [120, 5]) {
      await ui.open(`audit/?state=busy&event=${events[version - 1]!.cursor}`);
      await waitFor('the event to be near the top', async () => {
        const box = await ui.page.locator('[aria-expanded=true]').boundingBox();
        return box && box.y > 0 && box.y < 300;
      });
      await ui.page.keyboard.type('jjk');
      await ui.sees([new RegExp(`version=${version - 1}\\b`)], ui.page.locator('button:focus'));
    }
    await ui.link('Show the newest').click();
    await ui.sees([`version=${WRITES}`]);

    await ui.open(`audit?state=lone&event=${events[0]!.cursor}`);
    await ui.sees(['The linked event is not here']);
    expect(ui.problems).toEqual([]);
  });

  it('says what a chain that verifies covers', async () => {
    const ui = await Visit.to(browser, ledger, 'audit?state=lone');
    await ui.button('Verify the chain').click();
    await ui.sees(['The chain verifies', 'covers the stored log', 'does not cover the read models']);
    expect(await ui.accessibilityFindings()).toEqual([]);
  });
});
