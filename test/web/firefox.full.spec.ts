import { describeWithTools, Ledger, serveOnLoopback } from '../support/index.js';
import { Firefox } from './firefox.js';

const configuration = (size: string): Record<string, string> => ({
  'main.tf': `
    resource "terraform_data" "database" { input = "${size}" }
    resource "random_pet" "web" { keepers = { database = terraform_data.database.output } }`,
});

describeWithTools(['firefox', 'geckodriver', 'terraform'], 'the UI in Firefox', () => {
  it('takes the main path, from signing in to signing out', async () => {
    const [ledger, firefox] = await Promise.all([Ledger.start(), Firefox.start()]);
    await firefox.open((await ledger.cli.json(['ui', '--no-open'])).url);
    await firefox.sees(['No states yet']);

    const workspace = ledger.workspace('terraform', 'prod/app', configuration('small'));
    await workspace.init();
    await workspace.apply();
    workspace.write(configuration('large'));
    await ledger.cliIn(workspace).run(['apply', '-auto-approve']);

    await firefox.click('succeeded', 'main');
    await firefox.sees(['random_pet.web'], 'main');
    await firefox.click('History', 'main');
    await firefox.sees(['"small"', '"large"'], '[aria-label=Differences]');

    await firefox.type('/small\n');
    await firefox.sees(['past'], '[aria-label=Results]');
    await firefox.type('/large\n');
    await firefox.sees(['current', 'terraform_data.database'], '[aria-label=Results]');
    await firefox.click('terraform_data.database', '[aria-label=Results]');
    await firefox.sees(['"large"', 'admin'], '[aria-label=Attributes]');

    await firefox.click('Show in graph');
    await firefox.sees(['database', 'web'], '.graph-box');
    await firefox.click('Taint');
    await firefox.sees(['random_pet.web'], '[aria-label=Preview]');
    await firefox.type('It is slow\n');
    await firefox.sees(['Untaint']);

    await firefox.click('Query');
    await firefox.clickOn('[data-field]');
    await firefox.type('SELECT state, address FROM resources WHERE tainted = 1');
    await firefox.click('Run', 'main');
    await firefox.sees(['1 row', 'terraform_data.database'], '[aria-label=Result]');

    await firefox.click('Audit log');
    await firefox.sees(['It is slow'], '[aria-label=Events]');
    await firefox.click('Verify the chain');
    await firefox.sees(['The chain verifies']);

    const elsewhere = await serveOnLoopback((_request, response) => response.end('Another site'));
    await firefox.open(elsewhere.url);
    const turnBack = await firefox.newTab();
    await firefox.open((await ledger.cli.json(['ui', '--no-open'])).url);
    await firefox.sees(['tainted', 'prod/app'], 'main');
    await firefox.click('Sign out');
    await turnBack();
    await firefox.back();
    await firefox.sees(['paste a token']);
  });
});
