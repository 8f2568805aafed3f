import { type Cli, Ledger, stateOf } from '../support/index.js';
import { START_APPLY } from '../support/route-table.js';
import { setFirstEventReadable } from '../support/unreadable-event.js';

const PROD = ['--scope', 'prod/*'];

let ledger: Ledger;
/** Its environment names a state outside the scope. */
let cli: Cli;
const runIds: Record<string, string> = {};

const cellsOf = (text: string): string[][] =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {2,}/));

beforeAll(async () => {
  ledger = await Ledger.start();
  cli = ledger.cli.with({ env: { TFLEDGER_STATE: 'dev/web' } });
  await ledger.api('/tokens', { body: { name: 'stateless', role: 'reader' } });
  for (const state of ['prod/web', 'dev/web', 'prod/db']) {
    await ledger.writeState(state, stateOf(1, { a: { id: `id of ${state}` } }));
    runIds[state] = (await ledger.api(`/states/${encodeURIComponent(state)}/runs`, { body: START_APPLY })).id;
  }
});

it('lists the resources of a scope, whichever state the environment names', async () => {
  expect(
    cellsOf((await cli.run(['resources', ...PROD, '--type', 'test_thing', '--at', '0s'])).stdout),
  ).toEqual([
    ['STATE', 'ADDRESS', 'ID'],
    ['prod/db', 'test_thing.a', 'id of prod/db'],
    ['prod/web', 'test_thing.a', 'id of prod/web'],
  ]);
  expect(await cli.json(['resources', ...PROD])).toMatchObject([{ state: 'prod/db' }, { state: 'prod/web' }]);
  expect(cellsOf((await cli.run(['resources'])).stdout)[0]).toEqual(['ADDRESS', 'ID']);
  expect(await cli.json(['resources', '--type', 'other'])).toEqual([]);
});

it('lists the runs of a scope, newest first and a page at a time', async () => {
  const runs = await cli.json<{ id: string; state: string; recorded: boolean }[]>(['runs', ...PROD]);
  expect(runs.filter(({ recorded }) => recorded)).toMatchObject([
    { state: 'prod/db', id: runIds['prod/db'] },
    { state: 'prod/web', id: runIds['prod/web'] },
  ]);
  const first = await ledger.api('/runs?scope=prod/*&limit=1');
  const rest = await ledger.api(`/runs?scope=prod/*&cursor=${first.nextCursor}`);
  expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(runs.map(({ id }) => id));
  expect((await cli.run(['runs', ...PROD])).stdout).toMatch(/^STATE +RUN .*\nprod\/db /);
  expect((await cli.run(['runs'])).stdout).toMatch(/^RUN /);
});

it('prints and follows the log of a scope', async () => {
  const written = ['--type', 'StateWritten'];
  expect(await cli.json(['log', ...PROD, ...written])).toMatchObject([
    { state: 'prod/web' },
    { state: 'prod/db' },
  ]);
  expect((await cli.run(['log', '--scope', '*'])).stdout).not.toContain('stateless');
  const follower = cli.spawn(['log', '--scope', 'new/*', '--follow', ...written]);
  for (const state of ['other', 'new/a']) await ledger.writeState(state, stateOf(1, {}));
  await follower.waitForOutput(/new\/a.*\n/);
  expect(cellsOf(follower.stdout).map((cells) => cells.slice(1, 3))).toEqual([['new/a', 'StateWritten']]);
  await follower.kill();
});

it('searches for parts in every state', async () => {
  expect(cellsOf((await cli.run(['search', '--contains', '/WEB'])).stdout)).toEqual([
    ['STATE', 'ADDRESS', 'PATH', 'VALUE'],
    ['dev/web', 'test_thing.a', 'id', 'id of dev/web'],
    ['prod/web', 'test_thing.a', 'id', 'id of prod/web'],
  ]);
  expect(await cli.json(['search', '--contains', 'thing', '--state', 'prod/db', '--at', '1'])).toEqual([
    { state: 'prod/db', version: 1, address: 'test_thing.a', path: '' },
  ]);
  expect((await cli.run(['search', '--contains', 'dev', ...PROD])).stdout).toContain('newest versions');
});

it.each([
  ...['resources', 'runs', 'log'].map((name) => [`${name} --scope * --state a`, 'cannot be used with']),
  ['resources --scope * --at 1', 'give a time'],
  ['search', 'either a whole value or --contains'],
  ['search a --contains b', 'either a whole value or --contains'],
  ['search a --at 2d', '--at does not apply'],
])('refuses %s', async (words, message) => {
  expect(await cli.attempt(words.split(' '))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
});

it('names the states that it cannot read, and fails a list that lacks them', async () => {
  await ledger.writeState('prod/sealed', {
    serial: 1,
    lineage: 'a',
    encrypted_data: 'AAAA',
    encryption_version: 'v0',
  });
  await ledger.kill('SIGTERM');
  setFirstEventReadable(ledger, 'prod/db', false);
  ledger.removeReadModels();
  await ledger.restart();
  for (const [words, code, names] of [
    [['resources'], 1, 'prod/db, prod/sealed'],
    [['search', '--contains', 'thing'], 0, 'prod/db, prod/sealed'],
    [['runs'], 1, 'prod/db'],
    [['log'], 1, 'prod/db'],
  ] as const) {
    expect(await cli.attempt([...words, ...PROD])).toMatchObject({
      code,
      stdout: expect.stringContaining('prod/web'),
      stderr: expect.stringContaining(`may lack what is in ${names}.`),
    });
  }
});
