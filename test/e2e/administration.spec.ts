import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'better-sqlite3';
import { REDACTED } from '#contract';
import {
  Cli,
  isolatedLedgerEnv,
  Ledger,
  lockInfo,
  serveOnLoopback,
  stateOf,
  tempDir,
  tempFile,
} from '../support/index.js';

const CANARY = 'canary-8f3a61c09d';
const newKey = () => randomBytes(32).toString('base64');
const failure = (message: RegExp) => ({ code: 1, stderr: expect.stringMatching(message) });

let ledger: Ledger;
beforeEach(async () => {
  ledger = await Ledger.start();
  await ledger.writeState('app', stateOf(1, { a: { id: CANARY }, b: { id: 'b1' } }));
  await ledger.writeState('app', stateOf(2, { a: { id: CANARY }, b: { id: 'b2' } }));
});

function query(file: RegExp, sql: string) {
  const database = new Database(
    join(
      ledger.dataDir,
      readdirSync(ledger.dataDir).find((name) => file.test(name))!,
    ),
  );
  const statement = database.prepare(sql);
  const result = statement.reader ? statement.pluck().all() : statement.run();
  database.close();
  return result;
}

const inStore = (sql: string) => query(/^ledger\.sqlite$/, sql);
const post = (path: string) => ledger.api(path, { method: 'POST' });

describe('backup and restore', () => {
  it('writes a private file without a value in it, and changes no store until file and key are right', async () => {
    const file = join(tempDir(), 'ledger.backup');
    await ledger.cli.run(['backup', file]);
    const bytes = readFileSync(file);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readdirSync(dirname(file))).toEqual(['ledger.backup']);
    expect(gunzipSync(bytes).includes(CANARY)).toBe(false);
    expect(await ledger.cli.attempt(['backup', file])).toMatchObject(failure(/--yes/));

    const env = isolatedLedgerEnv();
    const target = new Cli({ env: { ...env, TFLEDGER_MASTER_KEY: ledger.env.TFLEDGER_MASTER_KEY } });
    expect(await new Cli({ env }).attempt(['restore', file])).toMatchObject(
      failure(/master key does not open/),
    );
    expect(await target.attempt(['restore', tempFile('cut', bytes.subarray(0, -9))])).toMatchObject(
      failure(/cut short/),
    );
    expect(existsSync(env.TFLEDGER_DATA!)).toBe(false);
    expect(await ledger.localCli.attempt(['restore', file])).toMatchObject(failure(/already holds a ledger/));
    expect(await ledger.cli.attempt(['restore', file])).toMatchObject(
      failure(/TFLEDGER_DATA or TFLEDGER_STORE/),
    );

    await target.run(['restore', '-'], { input: (await ledger.cli.run(['backup'])).stdoutBytes });
    expect((await target.run(['export', '--state', 'app'])).stdoutBytes).toEqual(
      await ledger.readState('app'),
    );
  });

  it('never takes a download that a proxy cut short for a backup', async () => {
    const [verified, whole] = [await post('/verify'), await ledger.download('/api/v1/backup')];
    const proxy = await serveOnLoopback((request, response) =>
      response.end(request.url!.endsWith('/backup') ? whole.subarray(0, -9) : JSON.stringify(verified)),
    );
    const cli = ledger.cli.with({ env: { TFLEDGER_URL: proxy.url } });
    const file = tempFile('ledger.backup', 'the good one');
    expect(await cli.attempt(['backup', file, '--yes'])).toMatchObject(failure(/cut short/));
    expect(readFileSync(file, 'utf8')).toBe('the good one');
    expect(await cli.attempt(['backup'])).toMatchObject(failure(/cut short/));
  });

  it('never replaces a backup with one of a damaged log', async () => {
    const file = tempFile('ledger.backup', 'the good one');
    inStore(`UPDATE events SET data = x'00' WHERE position = 1`);
    expect(await ledger.cli.attempt(['backup', file, '--yes'])).toMatchObject(failure(/left as it was/));
    expect(readFileSync(file, 'utf8')).toBe('the good one');
  });
});

describe('checkpoints', () => {
  it('hold while the log grows, and expose the removal of its end', async () => {
    const { stdout } = await ledger.cli.run(['checkpoint']);
    expect(stdout).toMatch(/^\d+:[0-9a-f]{64}\n$/);
    await ledger.writeState('other', stateOf(1, {}));
    const savedByPowerShell = tempFile(
      'checkpoint.txt',
      Buffer.from(`\ufeff${stdout.trim()}\r\n`, 'utf16le'),
    );
    expect((await ledger.cli.run(['verify', '--checkpoint', savedByPowerShell])).stdout).toContain(
      'holds everything',
    );

    inStore(`DELETE FROM events WHERE type = 'StateWritten' AND revision = 1`);
    expect(await post('/verify')).toMatchObject({ ok: true });
    const result = await ledger.cli.attempt(['verify', '--checkpoint', stdout.trim()]);
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining('Events were removed') });
  });

  it('refuses one that is empty or cut short, instead of checking without it', async () => {
    for (const given of ['', '12:abc', tempFile('empty', '')]) {
      expect(await ledger.cli.attempt(['verify', '--checkpoint', given])).toMatchObject(
        failure(/64 hex digits/),
      );
    }
  });
});

it('rotates the master key on a running server, after which only the new key starts it', async () => {
  expect(await ledger.cli.attempt(['rotate-key', '--yes'])).toMatchObject(failure(/no new master key/));
  const [before, { checkpoint }] = [await ledger.readState('app'), await post('/verify')];
  const [oldKey, nextKey] = [ledger.env.TFLEDGER_MASTER_KEY, newKey()];
  ledger.env.TFLEDGER_NEW_MASTER_KEY = nextKey;
  await ledger.restart();
  expect(await ledger.cli.json(['rotate-key', '--yes'])).toEqual({ rewrapped: 2 });
  await ledger.writeState('later', stateOf(1, {}));

  Object.assign(ledger.env, { TFLEDGER_MASTER_KEY: nextKey, TFLEDGER_NEW_MASTER_KEY: '' });
  await ledger.restart();
  expect(await ledger.readState('app')).toEqual(before);
  expect((await ledger.readState('later')).toString()).toBe(stateOf(1, {}));
  expect(await post(`/verify?checkpoint=${checkpoint}`)).toMatchObject({ ok: true });
  expect((await ledger.api('/log?type=MasterKeyRotated')).items).toHaveLength(1);
  const withOldKey = await ledger.localCli.attempt(['serve', '--port', '0'], {
    env: { TFLEDGER_MASTER_KEY: oldKey },
  });
  expect(withOldKey).toMatchObject(failure(/master key does not open/));
});

describe('purge', () => {
  it('erases a deleted state on every server, keeps the chain, and frees the name', async () => {
    const other = await Ledger.start(ledger.env);
    const found = async (server: Ledger) => (await server.api(`/search?value=${CANARY}`)).items.length;
    expect(await found(other)).toBe(1);
    const cli = ledger.cli.with({ env: { TFLEDGER_STATE: 'app' } });
    expect(await cli.attempt(['purge', '--yes'])).toMatchObject(failure(/only a deleted state/));
    expect(await cli.attempt(['purge', '--yes', '--state', 'typo'])).toMatchObject(failure(/no state named/));
    await cli.run(['delete', '--yes']);
    expect(await cli.attempt(['purge'])).toMatchObject(failure(/--yes/));
    const lock = lockInfo();
    await ledger.fetch('/state/app', { method: 'LOCK', body: lock });
    await expect(post('/states/app/purge')).rejects.toThrow('state_locked');
    await ledger.fetch('/state/app', { method: 'UNLOCK', body: lock });

    expect(await cli.json(['purge', '--yes'])).toEqual({ state: 'app', versions: 2 });
    expect(inStore('SELECT name FROM keyring')).toEqual(['store']);
    expect(query(/^read-models.*sqlite$/, 'SELECT count(*) FROM value_index')).toEqual([0]);
    expect([await found(ledger), await found(other)]).toEqual([0, 0]);
    expect((await other.fetch('/api/v1/states/app/raw?at=1')).status).toBe(404);

    await other.writeState('app', stateOf(1, { c: { id: 'fresh' } }, 'lineage-b'));
    const answers = () =>
      Promise.all(['/states/app/versions', '/states/app/resources', '/log'].map((path) => ledger.api(path)));
    const before = await answers();
    expect(before[0].items).toMatchObject([{ version: 1, lineage: 'lineage-b' }]);
    await ledger.restart();
    await post('/rebuild');
    expect(await answers()).toEqual(before);
    expect(await post('/verify')).toMatchObject({ ok: true });
  });

  it("keeps the state's secrets hidden in the states that read them", async () => {
    const producer = JSON.parse(stateOf(1, {}));
    producer.outputs = { x: { value: 'hunter2-hunter2', type: 'string', sensitive: true } };
    const consumer = JSON.parse(stateOf(1, { db: {}, app: { greeting: 'hunter2-hunter2', id: 'plain' } }));
    Object.assign(consumer.resources[0], { mode: 'data', type: 'terraform_remote_state' });
    consumer.resources[0].instances[0].attributes = {
      config: { value: { address: `${ledger.url}/state/db` }, type: ['object', { address: 'string' }] },
      outputs: { value: { x: 'hunter2-hunter2' }, type: ['object', { x: 'string' }] },
    };
    await ledger.writeState('db', producer);
    await ledger.writeState('web', consumer);
    await ledger.api('/states/db', { method: 'DELETE' });
    await post('/states/db/purge');
    const shown = async () =>
      (await ledger.cli.json(['show', 'test_thing.app', '--state', 'web']))[0].attributes;
    expect(await shown()).toEqual({ greeting: REDACTED, id: 'plain' });
    await post('/rebuild');
    expect(await shown()).toEqual({ greeting: REDACTED, id: 'plain' });
  });
});

it('filters the log by address, and exports it as JSON Lines', async () => {
  await ledger.writeState('app', stateOf(3, { b: { id: 'b2' } }));
  const logOf = async (address: string) => {
    const { stdout } = await ledger.cli.run(['log', '--jsonl', '--address', address]);
    return stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .map(({ type, data }) => `${type} ${data.version}`);
  };
  expect(await logOf('test_thing.a')).toEqual(['StateWritten 1', 'StateWritten 3', 'ResourceRemoved 3']);
  expect(await logOf('test_thing.b')).toEqual(['StateWritten 1', 'StateWritten 2']);
  expect(await logOf('module.none')).toEqual([]);
  expect((await ledger.fetch('/api/v1/log?address=x[')).status).toBe(400);
});

it('refuses a second --scope, and grants nothing', async () => {
  for (const command of [
    ['token', 'create', 'ci', '--role', 'reader'],
    ['webhook', 'add', 'chat', ledger.url],
  ]) {
    const refused = await ledger.cli.attempt([...command, '--scope', 'prod/*', '--scope', 'dev/*']);
    expect(refused).toMatchObject(failure(/already the scope 'prod\/\*'/));
  }
  expect([(await ledger.api('/tokens')).items, (await ledger.api('/webhooks')).items]).toEqual([[], []]);
});
