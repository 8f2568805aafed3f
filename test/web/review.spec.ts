import type { Browser } from 'playwright-core';
import { Ledger } from '../support/index.js';
import { runIn, tokensOf, withToken } from '../support/reviews.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

describeInBrowser(['terraform'], 'review in the UI', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
  });

  const confirm = (ui: Visit, name: string) =>
    ui.page.getByRole('dialog').getByRole('button', { name }).click();

  it('protects states, and lets a second person reject and then approve a plan', async () => {
    const tokens = await tokensOf(ledger, { author: 'writer', reviewer: 'writer', auditor: 'reader' });
    const admin = await Visit.to(browser, ledger, 'protections');
    await admin.button('Protect states').click();
    await admin.page.locator('[name=scope]').fill('prod/*');
    await admin.page.locator('[name=approvers]').fill('author, reviewer');
    await confirm(admin, 'Protect');
    await admin.sees(['1 approval from author, reviewer'], admin.part('prod/*'));
    expect(await admin.accessibilityFindings()).toEqual([]);

    const workspace = ledger.workspace('terraform', 'prod/app', {
      'main.tf': 'resource "terraform_data" "a" {}',
    });
    const cli = withToken(ledger.cliIn(workspace), tokens.author);
    const id = runIn(await cli.run(['plan']));
    const visit = (token: string) => Visit.to(browser, ledger, `run?state=prod/app&id=${id}`, token);
    const [author, auditor, reviewer] = [
      await visit(tokens.author),
      await visit(tokens.auditor),
      await visit(tokens.reviewer),
    ];
    await author.sees(['cannot approve their own plan', 'It needs 1 approval'], author.part('Review'));
    await auditor.sees(['protected', 'It needs 1 approval']);
    expect([await author.button('Approve').count(), await auditor.button(/Approve|Reject/).count()]).toEqual([
      0, 0,
    ]);

    await reviewer.button('Reject').click();
    await reviewer.part('Reason').fill('<b>Not today</b>');
    await confirm(reviewer, 'Reject');
    await author.sees([/reviewer rejected it.*<b>Not today<\/b>/], author.part('Review'));
    await reviewer.button('Approve').click();
    await confirm(reviewer, 'Approve');
    await reviewer.sees([`tfledger apply --approved ${id.slice(0, 8)}`], reviewer.part('Review'));
    expect(await reviewer.accessibilityFindings()).toEqual([]);

    const applied = runIn(await cli.run(['apply', '--approved', id]));
    await reviewer.link(`run ${applied.slice(0, 8)}`).click();
    await reviewer.sees([`reviewer, in run ${id.slice(0, 8)}`], reviewer.part('Summary'));

    await admin.button('Remove').click();
    await confirm(admin, 'Remove');
    await admin.sees(['No state is protected']);
    expect([admin, author, auditor, reviewer].flatMap(({ problems }) => problems)).toEqual([]);
  });
});
