// The server on PostgreSQL as it is run in production: with a standby, a failover, TLS and a pooler.
import {
  describeWithPackage,
  describeWithTools,
  isolatedLedgerEnv,
  Cli,
  Ledger,
  lockInfo,
  loopbackCertificate,
  Postgres,
  stateOf,
  waitFor,
} from '../support/index.js';
import { startForwarder } from '../support/proxies.js';

const onPort = (url: string, port: number) => url.replace(/:\d+\//, `:${port}/`);
const lock = async (ledger: Ledger, state: string, body = lockInfo()) =>
  (await ledger.fetch(`/state/${state}`, { method: 'LOCK', body })).status;
const isReady = async (ledger: Ledger) => (await ledger.fetch('/readyz')).ok;

async function applyTwice(ledger: Ledger): Promise<void> {
  const workspace = ledger.workspace('terraform', 'app', { 'main.tf': 'resource "terraform_data" "a" {}' });
  await workspace.init();
  await workspace.apply();
  await ledger.cliIn(workspace).run(['apply', '-auto-approve', '-replace=terraform_data.a']);
  expect(await ledger.api('/states/app')).toMatchObject({ objects: 1, version: 2 });
  expect(await ledger.api('/verify', { method: 'POST' })).toMatchObject({ ok: true });
}

describeWithTools(['postgres', 'terraform'], 'a server on PostgreSQL', () => {
  it('piles up no connections while a synchronous standby is away, and strands no lock', async () => {
    const primary = await Postgres.start();
    const url = await primary.createDatabase();
    const ledger = await Ledger.start({ TFLEDGER_STORE: `${url}?lock_timeout=200&query_timeout=2000` });
    const states = [...'abcdefgh'];
    for (const state of states) await ledger.writeState(state, stateOf(1, {}));
    const standby = await primary.startSynchronousStandby();
    await standby.stop();

    expect(await Promise.all(states.map((state) => lock(ledger, state)))).toEqual(Array(8).fill(503));
    const firstWrites = states.map((state) => ledger.fetch(`/state/new-${state}`, { body: stateOf(1, {}) }));
    expect((await Promise.all(firstWrites)).map(({ status }) => status)).toEqual(Array(8).fill(503));
    expect(await primary.query(`SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)).toHaveLength(1);
    expect(await isReady(ledger)).toBe(false);

    await standby.resume();
    const events = async (type: string) => (await ledger.api(`/log?type=${type}`)).items.length;
    await waitFor('the locks to be withdrawn', async () => (await events('LockWithdrawn')) === 8);
    expect([await events('LockAcquired'), await events('LockReleased')]).toEqual([1, 1]);
    expect(await Promise.all(states.map((state) => lock(ledger, state)))).toEqual(Array(8).fill(200));
    await waitFor('the server to be ready', () => isReady(ledger));
  });

  it('loses no acknowledged write and no lock in a failover', async () => {
    const primary = await Postgres.start();
    const url = await primary.createDatabase();
    const standby = await primary.startSynchronousStandby();
    let leader = primary;
    const ledger = await Ledger.start({
      TFLEDGER_STORE: onPort(url, await startForwarder(() => leader.port)),
    });
    const held = lockInfo();
    await lock(ledger, 'busy', held);

    let serial = 0;
    const writing = (async () => {
      while (serial < 40) {
        const { status } = await ledger.fetch(`/state/busy?ID=${held.ID}`, { body: stateOf(serial + 1, {}) });
        expect([200, 503]).toContain(status);
        if (status === 200) serial++;
      }
    })();
    await waitFor('some writes', () => serial >= 5);
    await primary.stop();
    leader = standby;
    await standby.query('SELECT pg_promote()');
    await writing;

    const { items } = await ledger.api('/states/busy/versions');
    expect(items.map(({ serial }: any) => serial).sort((a: number, b: number) => a - b)).toEqual(
      Array.from({ length: 40 }, (_, index) => index + 1),
    );
    expect(await lock(ledger, 'busy')).toBe(423);
    await applyTwice(ledger);
  });

  it('connects over TLS, and only to a certificate that it trusts', async () => {
    const postgres = await Postgres.start();
    const url = await postgres.createDatabase();
    const [own, another] = [await loopbackCertificate(), await loopbackCertificate()];
    await postgres.requireTls(own);
    const trusting = (cert: string) => `${url}?sslmode=verify-full&sslrootcert=${cert}`;
    await applyTwice(await Ledger.start({ TFLEDGER_STORE: trusting(own.cert) }));

    const env = { ...isolatedLedgerEnv(), TFLEDGER_STORE: trusting(another.cert) };
    expect((await new Cli({ env }).attempt(['states'])).stderr).toMatch(
      /is unavailable: self.signed certificate/,
    );
  });
});

describeWithPackage('pgbouncer', ['postgres', 'terraform'], 'a server behind PgBouncer', () => {
  it.each(['session', 'transaction'] as const)(
    'works in %s mode, with one lock for two servers',
    async (mode) => {
      const postgres = await Postgres.start();
      const TFLEDGER_STORE = onPort(await postgres.createDatabase(), await postgres.startPooler(mode));
      const first = await Ledger.start({ TFLEDGER_STORE });
      const second = await Ledger.start({
        TFLEDGER_STORE,
        TFLEDGER_MASTER_KEY: first.env.TFLEDGER_MASTER_KEY,
      });
      await applyTwice(first);
      const answers = await Promise.all([first, second, first, second].map((ledger) => lock(ledger, 'app')));
      expect(answers.sort()).toEqual([200, 423, 423, 423]);
    },
  );
});
