// A server whose own disk fails it.
import { closeSync, openSync, readdirSync, statSync, writeSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describeWithTools, Ledger, Program, stateOf, waitFor } from '../support/index.js';

function damageTable(ledger: Ledger, table: string): void {
  const name = readdirSync(ledger.dataDir).find((file) => /^read-models-.*\.sqlite$/.test(file))!;
  const path = join(ledger.dataDir, name);
  const database = new Database(path);
  const page = database
    .prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?')
    .pluck()
    .get(table) as number;
  database.close();
  const file = openSync(path, 'r+');
  writeSync(file, Buffer.alloc(4096, 0xa5), 0, 4096, (page - 1) * 4096);
  closeSync(file);
}

describe('read models that are damaged in the middle', () => {
  async function damaged(table: string): Promise<Ledger> {
    const ledger = await Ledger.start();
    await ledger.writeState('app', stateOf(1, { a: { id: 'a' } }));
    await ledger.api('/states/app');
    await ledger.kill('SIGTERM');
    damageTable(ledger, table);
    await ledger.restart();
    return ledger;
  }

  it('say so, and are repaired by a rebuild', async () => {
    const ledger = await damaged('versions');
    expect((await ledger.cli.attempt(['versions', '--state', 'app'])).stderr).toContain('tfledger rebuild');
    await ledger.cli.run(['rebuild']);
    await ledger.writeState('app', stateOf(2, {}));
    expect(await ledger.cli.json(['versions', '--state', 'app'])).toHaveLength(2);
  });

  it('are replaced when the server could not start with them', async () => {
    expect(await (await damaged('checkpoint')).api('/states/app')).toMatchObject({ objects: 1 });
  });
});

describeWithTools(['prlimit'], 'a store that cannot grow', () => {
  it('makes the server unready until there is room, with no further request', async () => {
    const ledger = await Ledger.start();
    const limitFiles = (bytes: number | string) =>
      new Program(['prlimit']).run([`--pid=${ledger.process.pid}`, `--fsize=${bytes}:`]);
    const health = async () => [
      (await ledger.fetch('/readyz')).status,
      /^tfledger_store_up (\d)/m.exec((await ledger.download('/metrics')).toString())![1],
    ];
    await ledger.writeState('app', stateOf(1, {}));
    await limitFiles(statSync(join(ledger.dataDir, 'ledger.sqlite-wal')).size + 50_000);
    const body = stateOf(2, { a: { blob: randomBytes(300_000).toString('hex') } });
    expect((await ledger.fetch('/state/app', { body })).status).toBe(503);
    expect(await health()).toEqual([503, '0']);

    await limitFiles('unlimited');
    await waitFor('it to be ready', async () => (await health()).join() === '200,1');
    await ledger.writeState('app', body);
    expect(await ledger.api('/verify', { method: 'POST' })).toMatchObject({ ok: true });
  });
});
