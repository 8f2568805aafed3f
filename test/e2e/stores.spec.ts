import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { keyIdOf } from '#features/states';
import { Keyring, openEventStore } from '#store';
import { onCleanup } from '../support/cleanup.js';
import { Cli, describeWithTools, isolatedLedgerEnv, Ledger, stateOf, tempDir } from '../support/index.js';
import { EMPTY_STORES } from '../support/stores.js';

const configuration = (word: string) => ({
  'main.tf': `
    resource "random_password" "db" { length = 20 }
    resource "terraform_data" "app" { input = "${word}" }`,
});

for (const [store, engine] of [
  ['PostgreSQL', 'terraform'],
  ['EventStoreDB', 'tofu'],
] as const) {
  describeWithTools([engine, 'postgres'], `${engine} with its state on ${store}`, () => {
    it('applies through one server, records an update through another, and purges both', async () => {
      const shared = {
        TFLEDGER_STORE: await EMPTY_STORES[store](),
        TFLEDGER_MASTER_KEY: randomBytes(32).toString('base64'),
      };
      const [one, two] = await Promise.all([Ledger.start(shared), Ledger.start(shared)]);
      const first = one.workspace(engine, 'prod/app', configuration('red'));
      await first.init();
      await first.apply();
      const second = two.workspace(engine, 'prod/app', configuration('blue'));
      await second.init();
      expect((await two.cliIn(second).run(['apply', '-auto-approve'])).output).toContain(
        '0 added, 1 changed, 0 destroyed',
      );

      const blame = await one.api('/states/prod%2Fapp/blame?address=terraform_data.app&path=input');
      expect(blame.items.map((change: any) => change.after)).toEqual(['red', 'blue']);
      const runs = async () => (await one.api('/states/prod%2Fapp/runs')).items;
      const [recorded] = await runs();
      expect(recorded).toMatchObject({ status: 'succeeded' });

      await two.api('/states/prod%2Fapp', { method: 'DELETE' });
      await two.api('/states/prod%2Fapp/purge', { method: 'POST' });
      expect(await runs()).toEqual([]);
      expect((await one.fetch(`/api/v1/runs/${recorded.id}`)).status).toBe(404);
      await one.api('/rebuild', { method: 'POST' });
      expect(await runs()).toEqual([]);

      await two.kill();
      expect(await two.localCli.json(['verify'])).toMatchObject({ ok: true });
    });
  });
}

describeWithTools(['postgres'], 'rotating the master key', () => {
  it.each(['PostgreSQL', 'EventStoreDB'] as const)(
    'keeps every state on %s readable, also those that another server creates meanwhile',
    async (kind) => {
      const url = await EMPTY_STORES[kind]();
      const [oldKey, newKey] = [randomBytes(32), randomBytes(32)];
      const open = async (masterKey: Buffer, next?: Buffer) => {
        const store = await openEventStore({ dataDirectory: tempDir(), url });
        onCleanup(() => store.close());
        return Keyring.open(store, () => masterKey, next);
      };
      const [one, two] = [await open(oldKey, newKey), await open(oldKey, newKey)];
      const ids = Array.from({ length: 12 }, (_, index) => keyIdOf(`s${index}`, 0));
      const keys = await Promise.all(ids.slice(0, 6).map((id) => one.ensure(id)));
      const rotation = one.rotate();
      for (const id of ids.slice(6)) keys.push(await two.ensure(id));
      await rotation;

      const rotated = await open(newKey);
      expect(await Promise.all(ids.map((id) => rotated.find(id)))).toEqual(keys);
      expect(rotated.chainKey).toEqual(one.chainKey);
      await expect(open(oldKey)).rejects.toMatchObject({ code: 'wrong_master_key' });
    },
  );
});

describeWithTools(['postgres'], 'moving between stores', () => {
  it('keeps every version, token and the chain from SQLite to PostgreSQL, EventStoreDB and back', async () => {
    const large = (serial: number) =>
      stateOf(serial, { blob: { id: randomBytes(900_000).toString('base64') } });
    const versions = [large(1), stateOf(2, { a: { id: 'é' } }), large(3), '{"encrypted_data":"AAAA"}'];
    let ledger = await Ledger.start();
    for (const version of versions) await ledger.writeState('prod/app', version);
    const { token } = await ledger.api('/tokens', { body: { name: 'ci', role: 'writer' } });
    const { TFLEDGER_MASTER_KEY } = ledger.env;

    for (const store of ['PostgreSQL', 'EventStoreDB', 'SQLite'] as const) {
      const file = join(tempDir(), 'ledger.backup');
      const { checkpoint } = await ledger.cli.json(['backup', file]);
      await ledger.kill();
      const env = {
        ...isolatedLedgerEnv(),
        TFLEDGER_MASTER_KEY,
        TFLEDGER_STORE: await EMPTY_STORES[store](),
      };
      expect(await new Cli({ env }).json(['restore', file])).toMatchObject({ ok: true, checkpoint });

      ledger = await Ledger.start(env);
      for (const [index, version] of versions.entries()) {
        const exported = await ledger.fetch(`/api/v1/states/prod%2Fapp/raw?at=${index + 1}`, { token });
        expect((await exported.text()) === version).toBe(true);
      }
      versions.push(stateOf(versions.length + 1, { a: { id: store } }));
      await ledger.writeState('prod/app', versions.at(-1));
      expect(await ledger.api(`/verify?checkpoint=${checkpoint}`, { method: 'POST' })).toMatchObject({
        ok: true,
      });
    }
  });
});
