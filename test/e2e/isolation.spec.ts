import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { ENGINES, Ledger, stateOf } from '../support/index.js';
import { stateText } from '../support/state-files.js';
import { EMPTY_STORES } from '../support/stores.js';
import { setFirstEventReadable } from '../support/unreadable-event.js';

const SECRET = 'hunter2-Zq81-long-enough';

function inFile<Result>(ledger: Ledger, name: RegExp, use: (database: Database.Database) => Result): Result {
  const database = new Database(
    join(
      ledger.dataDir,
      readdirSync(ledger.dataDir).find((file) => name.test(file))!,
    ),
  );
  try {
    return use(database);
  } finally {
    database.close();
  }
}

const metric = async (ledger: Ledger) =>
  /^tfledger_states_set_aside (\d+)/m.exec((await ledger.download('/metrics')).toString())?.[1];

describe('a state with an event that this server cannot read', () => {
  async function start(): Promise<Ledger> {
    const ledger = await Ledger.start();
    for (const serial of [1, 2])
      await ledger.writeState('bad', stateOf(serial, { a: { id: `bad-${serial}` } }));
    setFirstEventReadable(ledger, 'bad', false);
    expect(await ledger.cli.attempt(['rebuild'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('bad is still set aside'),
    });
    await ledger.restart();
    return ledger;
  }

  it.each(ENGINES)('is set aside through restarts, while %s applies another', async (engine) => {
    const ledger = await start();
    const workspace = ledger.workspace(engine, 'good', { 'main.tf': 'resource "terraform_data" "a" {}' });
    await workspace.run(['init']);
    await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
    const check = await ledger.cliIn(workspace).run(['drift', 'check']);
    expect(check.stderr).not.toContain('Warning');

    const refused = await ledger.cli.attempt(['resources', '--state', 'bad']);
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/bad is set aside.*newer tfledger[^]*rebuild --state bad/),
    });
    expect((await ledger.cli.run(['states'])).stdout).toMatch(/^bad +2 +set aside/m);
    expect((await ledger.cli.run(['search', 'bad-2'])).stderr).toContain('may lack what is in bad.');
    expect((await ledger.cli.attempt(['drift', '--scope', '*'])).code).toBe(1);
    expect(await metric(ledger)).toBe('1');
    expect((await ledger.readState('bad')).toString()).toContain('bad-2');
  });

  it('answers again once it is mended and rebuilt', async () => {
    const ledger = await start();
    await ledger.cli.run(['states']);
    setFirstEventReadable(ledger, 'bad', true);
    await ledger.cli.run(['rebuild', '--state', 'bad']);
    expect(await ledger.cli.json(['resources', '--state', 'bad'])).toMatchObject([{ id: 'bad-2' }]);
    expect(await metric(ledger)).toBe('0');
  });

  it('can be deleted and purged, and its name used again', async () => {
    const ledger = await start();
    for (const command of ['delete', 'purge']) await ledger.cli.run([command, '--state', 'bad', '--yes']);
    await ledger.writeState('bad', stateOf(1, { a: { id: 'new' } }));
    expect(await ledger.cli.json(['resources', '--state', 'bad'])).toMatchObject([{ id: 'new' }]);
    expect(await metric(ledger)).toBe('0');
  });
});

describe('a heavy state', () => {
  const large = (serial: number) =>
    stateText(
      {
        'x.a': {
          attributes: {
            id: `id-${serial}`,
            big: 'NUMBER',
            password: SECRET,
            body: `${'some words '.repeat(30_000)}${SECRET}`,
          },
        },
      },
      { serial, outputs: { pw: { value: SECRET, type: 'string', sensitive: true } } },
    ).replace('"NUMBER"', '12345678901234567890123');
  const reading = {
    attributes: { config: { address: 'http://ledger/state/large' }, outputs: { pw: SECRET } },
  };
  const COMMANDS = [
    ['show', 'x.a'],
    ['resources'],
    ['diff', '1', '2'],
    ['blame', 'x.a'],
    ['secrets'],
    ['links'],
    ['search', 'id-1'],
  ];

  it('gets the same answers from the worker thread as from a server without one', async () => {
    const ledger = await Ledger.start();
    for (const serial of [1, 2]) await ledger.writeState('large', large(serial));
    await ledger.writeState('small', stateText({ 'data.terraform_remote_state.large': reading }));
    const ask = async (cli: Ledger['cli']) => {
      const answers = [await cli.attempt(['graph', '--state', 'large', '--format', 'dot'])];
      for (const words of [...COMMANDS, ['show', 'x.nothing']])
        answers.push(await cli.attempt([...words, '--state', 'large', '--json']));
      answers.push(await cli.attempt(['show', 'data.terraform_remote_state.large', '--state', 'small']));
      return answers.map(({ code, stdout, stderr }) => ({ code, stdout, stderr }));
    };
    const fromWorker = await ask(ledger.cli);
    expect(
      inFile(ledger, /^read-models.*sqlite$/, (file) =>
        file.prepare('SELECT name FROM partitions WHERE heavy').pluck().all(),
      ),
    ).toEqual(['large']);
    expect(fromWorker.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0, 0, 0, 0, 1, 0]);
    expect(JSON.stringify(fromWorker)).not.toContain(SECRET);
    expect(fromWorker[1]!.stdout).toContain('12345678901234567890123');

    await ledger.cli.run(['rebuild']);
    expect(await ask(ledger.cli)).toEqual(fromWorker);
    await ledger.kill('SIGTERM');
    await ledger.localCli.run(['rebuild']);
    expect(await ask(ledger.localCli)).toEqual(fromWorker);
  });

  it('takes a large plan, and shows its run', async () => {
    const ledger = await Ledger.start();
    const context = { engine: { name: 'tofu', version: '1' }, providers: [], tapped: true, args: [] };
    const { id, token } = await ledger.api('/states/planned/runs', { body: { command: 'plan', context } });
    const change = { address: 'x.a', mode: 'managed', type: 'x', name: 'a', change: { actions: ['create'] } };
    const plan =
      JSON.stringify({ format_version: '1.2', resource_changes: [change] }) + ' '.repeat(17 * 2 ** 20);
    const upload = (body: string) =>
      ledger.fetch(`/api/v1/runs/${id}/artifacts/plan-json`, { method: 'PUT', token, body });
    expect((await upload(plan.slice(1))).status).toBe(400);
    expect((await upload(plan)).status).toBe(204);
    expect(await ledger.api(`/runs/${id}`)).toMatchObject({ changes: { create: 1 } });
    expect((await ledger.download(`/api/v1/runs/${id}/artifacts/plan-json`)).equals(Buffer.from(plan))).toBe(
      true,
    );
  });

  it.each(Object.entries(EMPTY_STORES))(
    'records a reveal, follows its events, and is gone after a purge, on %s',
    async (_name, emptyStore) => {
      const ledger = await Ledger.start({ TFLEDGER_STORE: await emptyStore() });
      await ledger.writeState('large', large(1));
      expect((await ledger.cli.run(['show', 'x.a', '--state', 'large', '--reveal'])).stdout).toContain(
        SECRET,
      );
      const follower = ledger.cli.spawn(['log', '--state', 'large', '--follow']);
      await follower.waitForOutput(/RawRead/);
      for (const command of ['delete', 'purge']) await ledger.cli.run([command, '--state', 'large', '--yes']);
      await follower.waitForOutput(/StatePurged/);
      expect(await ledger.cli.json(['search', 'id-1'])).toEqual([]);
    },
  );
});
