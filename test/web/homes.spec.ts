import { Ledger } from '../support/index.js';
import { stateText } from '../support/state-files.js';
import { describeInBrowser, startBrowser, Visit } from './browser.js';

const LOCATION = 's3://estate/prod/network/terraform.tfstate';
const ADDRESS = 'aws_subnet.private["a"]';
const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: false, args: [] };

const network = (serial: number) =>
  stateText(
    { [ADDRESS]: { attributes: { id: 'subnet-0a1b', tier: `tier ${serial}` } } },
    { serial, outputs: { subnet: { value: 'subnet-0a1b', type: 'string' } } },
  );

/** A mirrored state with one listed and one pulled version, a hosted one that reads it, and one that has moved. */
async function estate(): Promise<{ ledger: Ledger; run: string }> {
  const ledger = await Ledger.start();
  const copy = (state: string, route: string, body: string, query: Record<string, string>) =>
    ledger.api(`/states/${state}/mirror/${route}?${new URLSearchParams(query)}`, { body });
  await ledger.api('/states/network/mirror', { body: { location: LOCATION } });
  const listed = { id: 'one', time: '2026-01-05T10:00:00Z', who: 'ada@laptop' };
  await copy('network', 'listed', network(1), { location: LOCATION, after: '0', ...listed });
  await copy('network', 'pulled', network(2), { location: LOCATION, after: '1' });
  const mirror = { location: LOCATION, copies: true };
  const { id } = await ledger.api('/states/network/runs', {
    body: { command: 'plan', context: { ...context, mirror } },
  });

  await ledger.writeState(
    'app',
    stateText({ 'aws_instance.web': { attributes: { subnet_id: 'subnet-0a1b' } } }),
  );
  const terragrunt = { unit: '/live/app', dependencies: [{ name: 'network', location: LOCATION }] };
  await ledger.api('/states/app/runs', { body: { command: 'plan', context: { ...context, terragrunt } } });

  const location = 's3://estate/dns.tfstate';
  await ledger.api('/states/dns/mirror', { body: { location } });
  await copy('dns', 'pulled', stateText({}), { location, after: '0' });
  await ledger.api('/states/dns/migration', { body: { location, expectedVersion: 1 } });
  return { ledger, run: id };
}

describeInBrowser([], 'states that live elsewhere', () => {
  it('shows their homes, outside writes and links, and gives commands in place of edits', async () => {
    const [{ ledger, run }, browser] = await Promise.all([estate(), startBrowser()]);
    const ui = await Visit.to(browser, ledger, '');
    await ui.sees([
      `lives at ${LOCATION}, copy checked`,
      'hosted here, migrated from s3://estate/dns.tfstate at v1',
    ]);
    expect(await ui.accessibilityFindings()).toEqual([]);

    await ui.open('history?state=network');
    await ui.sees([`lives at ${LOCATION}`]);
    await ui.sees([/\(outside write\)found at \d{4}-/], ui.part('Comparison'));
    await ui.open('history?state=network&at=1');
    await ui.sees([/\(outside write\) ada@laptop\d+\w ago/], ui.part('Comparison'));
    await ui.button('Roll back').click();
    await ui.sees(['tfledger rollback 1 --state network']);

    await ui.open(`graph?state=network&node=${encodeURIComponent(ADDRESS)}`);
    await ui.box('state:app').waitFor();
    await ui.sees(
      [/app as dependency\.network.*aws_instance\.web.*holds subnet/],
      ui.part('States that read this one'),
    );
    await ui.button('Taint').click();
    await ui.sees([`tfledger taint '${ADDRESS}' --state network`]);
    expect(await ui.accessibilityFindings()).toEqual([]);
    await ui.open('graph?state=app');
    await ui.box('state:network').waitFor();

    await ui.open(`run?state=network&id=${run}`);
    await ui.sees([`Location${LOCATION}`]);
    await ui.open('audit');
    await ui.sees([
      'An outside write by ada@laptop was copied as v1.',
      'The state has moved here from s3://estate/dns',
    ]);
    expect(ui.problems).toEqual([]);

    const printed = async (...args: string[]) => (await ledger.cli.run(args)).stdout;
    expect(await printed('states')).toMatch(
      new RegExp(`^app .* hosted\n^dns .* migrated from .*\n^network .*Z +${LOCATION}$`, 'm'),
    );
    expect(await printed('versions', '--state', 'network')).toMatch(
      /^1 +1 +2026-01-05T10:00:00Z +\(outside write\) \(ada@laptop\).*\n2 +2 +found at /m,
    );
    expect(await printed('blame', '--state', 'network', ADDRESS, 'tier')).toMatch(/^version 2 +found at /m);
    expect(await printed('run', run)).toContain(`Location:  ${LOCATION}`);
  });
});
