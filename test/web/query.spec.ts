import { readFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { Ledger, stateOf } from '../support/index.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const MARKUP = '<img src=x onerror=alert(1)>';

const counting = (select: string, last: string): string =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${last}) SELECT ${select} FROM n`;

async function run(ui: Visit, sql: string): Promise<void> {
  await ui.part('SQL').press('Control+a');
  await ui.page.keyboard.insertText(sql);
  await ui.page.keyboard.press('Control+Enter');
}

describeInBrowser([], 'the query page', () => {
  let ledger: Ledger;
  let browser: Browser;
  beforeAll(async () => {
    [ledger, browser] = await Promise.all([Ledger.start(), startBrowser()]);
    await ledger.api('/states/prod%2Fapp/imports?time=2024-03-01T12:00Z', {
      body: Buffer.from(stateOf(1, { web: { size: 'small' } })),
    });
    await ledger.writeState('prod/app', stateOf(2, { web: { size: MARKUP } }));
    await ledger.writeState('dev/sealed', { encrypted_data: 'AAAA', encryption_version: 'v0', serial: 1 });
  });

  it('completes and runs a statement, at a time that a link keeps, and links its rows', async () => {
    const ui = await Visit.to(browser, ledger, '', ledger.token, { timezoneId: 'America/New_York' });
    const { keyboard } = ui.page;
    const editors = (): Promise<number> =>
      ui.page.evaluate('performance.getEntries().filter(({ name }) => name.includes("sql-editor")).length');
    expect(await editors()).toBe(0);
    await keyboard.type('gq');
    await ui.sees(['resources'], ui.part('Tables'));
    expect(await editors()).toBe(1);

    const complete = async (typed: string, word: string): Promise<void> => {
      await keyboard.type(typed);
      await ui.page.getByRole('option', { name: word }).first().click();
    };
    await ui.part('SQL').click();
    await complete('SELECT state, address, attrib', 'attributes');
    // Outside the editor, / and g a are shortcuts.
    await complete(" ->> '$.size' AS size /* ga */ FROM resou", 'resources');
    await keyboard.press('Control+Enter');
    await ui.sees(['1 row', MARKUP, /may lack.*dev\/sealed: ./], ui.part('Result'));
    expect(await ui.accessibilityFindings()).toEqual([]);

    await ui.part('Scope').fill('prod/*');
    await ui.part('As of').fill('2024-03-01T07:30');
    await ui.button('Run').click();
    await ui.sees(['as of 2024-03-01 12:30:00 UTC, in prod/*', 'small'], ui.part('Result'));
    expect(await ui.page.innerText('main')).not.toContain('dev/sealed');

    const link = `query${new URL(ui.page.url()).search}`;
    const colleague = await Visit.to(browser, ledger, link, ledger.token, { timezoneId: 'Asia/Tokyo' });
    await colleague.sees(['12:30:00 UTC', 'small'], colleague.part('Result'));
    await colleague.link('test_thing.web').click();
    await colleague.sees(['Version 1', '"small"']);
    await colleague.page.goBack();
    await colleague.sees(['small'], colleague.part('Rows'));
    expect([...ui.problems, ...colleague.problems]).toEqual([]);
  });

  it('bounds the rows that it shows, and downloads them all or none', async () => {
    const ui = await Visit.to(browser, ledger, 'query?scope=prod/*');
    await run(ui, counting("i, '=1+1' AS text", '12000'));
    await ui.sees(['The first 10,000 rows', 'There are more rows', 'Page 1 of 100'], ui.part('Result'));
    await ui.button('Next page').click();
    await ui.sees([/^101=/], ui.page.locator('tbody tr').first());

    const [file] = await Promise.all([ui.page.waitForEvent('download'), ui.button('Download CSV').click()]);
    const lines = readFileSync(await file.path(), 'utf8')
      .trimEnd()
      .split('\r\n');
    expect([lines.length, lines[0], lines.at(-1)]).toEqual([12_001, '"i","text"', `12000,"'=1+1"`]);

    const files: unknown[] = [];
    ui.page.on('download', (download) => files.push(download));
    await run(ui, counting("i, json(iif(i < 50000, '1', '{')) AS parsed", '50000'));
    await ui.sees([/parsed/], ui.part('Rows'));
    await ui.button('Download CSV').click();
    await ui.sees([/failed after [\d,]+ rows, so no file was saved.*malformed JSON/], ui.part('Result'));
    expect(files).toEqual([]);
    expect(ui.problems).toEqual([]);
  });

  it('explains a mistake, cancels a statement, and runs an example', async () => {
    const ui = await Visit.to(browser, ledger, 'query');
    await run(ui, 'SELECT adress FROM resources');
    await ui.sees([/no such column: adress.*address/], ui.page.getByRole('alert'));

    await run(ui, counting('count(*)', '1e15'));
    await ui.button('Cancel').click();
    await ui.sees(['Cancelled'], ui.part('Result'));

    const [{ question, sql }] = (await ledger.api('/query/tables')).examples;
    await ui.button(question).click();
    await ui.sees([/\d+ rows?/], ui.part('Result'));
    await ui.sees([sql.split('\n')[0]], ui.part('SQL'));
  });
});
