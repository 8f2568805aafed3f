import { utimesSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { type Cli, Ledger, stateFixture, stateOf, tempFile } from '../support/index.js';

let ledger: Ledger;
let cli: Cli;
const cliForNewState = () => ledger.cli.with({ env: { TFLEDGER_STATE: `import/${randomUUID()}` } });

beforeAll(async () => {
  ledger = await Ledger.start();
});
beforeEach(() => {
  cli = cliForNewState();
});

function savedVersion(serial: number, time: string, lineage?: string): string {
  const file = tempFile('terraform.tfstate', stateOf(serial, { a: { id: 'a', size: serial } }, lineage));
  utimesSync(file, new Date(time), new Date(time));
  return file;
}

const serials = async () => (await cli.json(['versions'])).map((version: any) => Number(version.serial));

describe('importing a history', () => {
  it("orders it by serial, keeps each file's time, and is safe to repeat", async () => {
    const times = ['2020-01-10T00:00:00.000Z', '2020-01-02T00:00:00.000Z', '2020-01-09T00:00:00.000Z'];
    const files = [10, 2, 9].map((serial, n) => savedVersion(serial, times[n]!));
    await cli.run(['import', ...files]);
    await cli.run(['import', ...files]);

    expect(await serials()).toEqual([2, 9, 10]);
    expect((await cli.json(['versions'])).map((version: any) => version.time)).toEqual(times.toSorted());
    expect((await cli.json(['blame', 'test_thing.a', 'size'])).map((change: any) => change.after)).toEqual([
      2, 9, 10,
    ]);
    expect(JSON.parse((await cli.run(['export', '--at', '2020-01-09T12:00:00Z'])).stdout)).toMatchObject({
      serial: 9,
      lineage: 'lineage-a',
    });
  });

  it('puts an older lineage first, whatever its serials', async () => {
    await cli.run([
      'import',
      savedVersion(1, '2021-01-01', 'newer'),
      savedVersion(50, '2020-01-01', 'older'),
    ]);
    expect(await serials()).toEqual([50, 1]);
  });

  it('warns of each file that follows another lineage', async () => {
    const warnings = async (...args: string[]) =>
      (await cli.run(['import', ...args])).stderr.match(/has the lineage .*?\./g);
    const files = [
      savedVersion(1, '2020-01-01', 'a'),
      savedVersion(2, '2020-01-02', 'a'),
      savedVersion(1, '2021-01-01', 'b'),
    ];
    expect(await warnings(...files)).toEqual(['has the lineage b, and version 2 has a.']);
    expect(await warnings('--replace', savedVersion(1, '2022-01-01', 'c'))).toEqual([
      'has the lineage c, and version 3 has b.',
    ]);
  });

  it('moves the head of a state that has one only with --replace', async () => {
    await cli.run(['import', savedVersion(1, '2020-01-01')]);
    const next = savedVersion(2, '2020-01-02');
    expect(await cli.attempt(['import', next])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--replace'),
    });
    expect(await serials()).toEqual([1]);
    await cli.run(['import', '--replace', '--yes', next]);
    expect(await serials()).toEqual([1, 2]);
  });
});

describe('a state as people save it', () => {
  const clean = String(stateFixture('terraform-1.15-rich-tainted-deposed'));
  const utf16 = () => Buffer.from(`\uFEFF${clean.replaceAll('\n', '\r\n')}`, 'utf16le');

  it.each([
    ['with a byte-order mark', `\uFEFF${clean}`],
    ['with CRLF', clean.replaceAll('\n', '\r\n')],
    ['as UTF-16, by PowerShell', utf16()],
    ['as big-endian UTF-16', utf16().swap16()],
  ])('imports %s to the same resources, in a form that an engine can read', async (_, content) => {
    const reference = cliForNewState();
    await reference.run(['import', tempFile('clean.tfstate', clean)]);
    await cli.run(['import', tempFile('saved.tfstate', content)]);
    expect(await cli.json(['resources'])).toEqual(await reference.json(['resources']));
    expect((await cli.run(['export'])).stdout.replaceAll('\r\n', '\n')).toBe(clean);
  });
});

describe('a file that is not a whole state', () => {
  const whole = stateOf(2, { a: { id: 'a' } });
  const plan = JSON.stringify({ format_version: '1.2', planned_values: {}, resource_changes: [] });

  it.each([
    ['truncated', whole.slice(0, 200), /cut off[^]*again/],
    ['empty', '', /empty[^]*again/],
    ['a plan in JSON', plan, /plan[^]*state pull/],
    ['a saved plan', Buffer.from('504b03041400080008000000', 'hex'), /plan[^]*state pull/],
    ['not UTF-8', Buffer.from(stateOf(2, { a: { id: 'café' } }), 'latin1'), /not UTF-8[^]*Save it as/],
    ['other JSON', '{"name":"package"}', /no state format[^]*state pull/],
  ])('is named when it is %s, and stops the whole import', async (_, content, cause) => {
    const { code, stderr } = await cli.attempt([
      'import',
      savedVersion(1, '2020-01-01'),
      tempFile('bad.json', content),
    ]);
    expect(code).toBe(1);
    expect(stderr).toMatch(cause);
    expect(stderr).toContain('bad.json');
    expect((await ledger.fetch(`/state/${cli.env.TFLEDGER_STATE}`)).status).toBe(404);
  });

  it('is named when it does not exist', async () => {
    const { code, stderr } = await cli.attempt(['import', 'nowhere.tfstate']);
    expect(code).toBe(1);
    expect(stderr).toContain('nowhere.tfstate');
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
