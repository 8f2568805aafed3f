import type { Browser } from 'playwright-core';
import { Ledger, lockInfo, stateOf } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const ACTOR = 'github-actions-platform-team-deployer';
const NAMES = ['dev', 'prod', 'staging'].flatMap((stage) =>
  Array.from(
    { length: 100 },
    (_, n) => `${stage}/eu-central-1/${n < 20 ? 'payments' : 'logistics'}-service-${n + 100}`,
  ),
);

describeInBrowser([], 'the UI with 300 states', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
    const { token } = await ledger.api('/tokens', { body: { name: ACTOR, role: 'writer' } });
    for (const [index, name] of NAMES.entries()) {
      const state = JSON.parse(stateOf(1, { a: { id: 'a' }, ...(index === 150 && { b: { id: 'b' } }) }));
      if (index < 17) state.resources[0].instances[0].status = 'tainted';
      await ledger.download(`/state/${name}`, { body: state, token });
    }
    for (const name of NAMES.slice(-3))
      await ledger.download(`/state/${name}`, { method: 'LOCK', body: lockInfo(), token });
  });

  it('shows three locks beside 17 taints, and moves through them with j and k', async () => {
    const ui = await Visit.to(browser, ledger, '');
    await ui.sees([`Held by ${ACTOR}`]);
    expect(await ui.link(/^locked /).count()).toBe(3);
    expect(await ui.link(/^tainted /).count()).toBe(3);
    await ui.page.keyboard.type('jjjjjk\n');
    await ui.link(/^Show fewer/).waitFor();
    expect(await ui.link(/^tainted /).count()).toBe(17);
  });

  it('sorts, groups and filters, keeps its headings in view, and comes back to its place', async () => {
    const ui = await Visit.to(browser, ledger, '');
    const table = ui.page.getByRole('table');
    await ui.link('Objects').click();
    await ui.sees([NAMES[150]!], table.locator('tbody tr').first());
    await ui.part('Grouping').selectOption('1');
    await ui.sees([/prod\/ 100 states.*dev\/ 100 states/], table);

    const far = table.getByText(NAMES[260]!);
    await far.scrollIntoViewIfNeeded();
    for (const heading of [table.locator('thead'), table.getByText('staging/', { exact: true })])
      expect((await heading.boundingBox())!.y).toBeGreaterThan(0);
    const place = await far.boundingBox();
    await far.click();
    await ui.sees(['test_thing.a']);
    await ui.page.goBack();
    expect(await far.boundingBox()).toEqual(place);

    await ui.part('Filter by name').fill('Service-101');
    await ui.sees(['3 of 300 states']);
    await ui.part('Filter states').fill('prod/eu-central-1/payments');
    await ui.sees(['States (20 of 300)']);
    expect([...(await ui.accessibilityFindings()), ...ui.problems]).toEqual([]);
  });

  it('says how many states a search by name finds, and leads to them all', async () => {
    const ui = await Visit.to(browser, ledger, 'search?value=prod/eu-central-1/payments');
    await ui.sees(['6 of 20 states']);
    await ui.link('Show all 20').click();
    await ui.sees(['20 of 300 states']);
  });

  it('cuts no actor or state, and shows the rest of what it does cut', async () => {
    const ui = await Visit.to(browser, ledger, '');
    const cut = `[...document.querySelectorAll('body *')]
      .filter((part) => part.scrollWidth > part.clientWidth + 1 && part.clientWidth > 0)
      .map((part) => part.textContent)
      .filter((text) => /${ACTOR}|eu-central/.test(text))`;
    for (const view of ['', 'search?value=b', 'audit']) {
      await ui.open(view);
      await ui.sees(['eu-central'], ui.page.getByRole('main'));
      for (const width of [1280, 420]) {
        await ui.page.setViewportSize({ width, height: 900 });
        expect(await ui.page.evaluate(cut)).toEqual([]);
      }
    }
    const gist = ui
      .button(/LockAcquired/)
      .first()
      .locator('.clip');
    await ui.page.setViewportSize({ width: 280, height: 900 });
    await gist.hover();
    expect(await gist.getAttribute('title')).toBe(await gist.innerText());
  });
});
