import pg from 'pg';
import {
  describeEventStore,
  expectToOutlastOutage,
  openAt,
  record,
  wholeLog,
} from '../../../../../test/support/event-store-contract.js';
import { describeWithTools, onCleanup, Postgres, waitFor } from '../../../../../test/support/index.js';
import { LOG_START, NO_STREAM } from '../port.js';

async function connect(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  onCleanup(() => client.end());
  return client;
}

describeWithTools(['postgres'], 'the PostgreSQL store', () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await Postgres.start();
  });

  describeEventStore('PostgreSQL', async () => {
    const url = await postgres.createDatabase();
    return () => openAt(url);
  });

  it('outlasts a crash of the database', async () => {
    const crashing = await Postgres.start();
    await expectToOutlastOutage(await crashing.createDatabase(), crashing);
  });

  it('never shows a record ahead of an earlier one that is slow to commit', async () => {
    const url = await postgres.createDatabase();
    const [store, sql] = [await openAt(url), await connect(url)];
    await sql.query(`
      CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';
      CREATE TRIGGER hold AFTER INSERT ON tfledger_events FOR EACH ROW WHEN (NEW.stream = 'slow') EXECUTE FUNCTION hold();
      SELECT pg_advisory_lock(1)`);
    const waiting = async () => (await sql.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount;
    const slow = store.append('slow', NO_STREAM, [record()]);
    await waitFor('the slow append to stall', waiting);
    const quick = store.append('quick', NO_STREAM, [record()]);
    await Promise.race([quick, waitFor('the quick one to queue', async () => (await waiting()) === 2)]);
    expect(await wholeLog(store)).toEqual([]);
    await sql.query('SELECT pg_advisory_unlock(1)');
    await Promise.all([slow, quick]);
    expect((await wholeLog(store)).map(({ stream }) => stream)).toEqual(['slow', 'quick']);
  });

  it('notifies other servers, and listens again after its connection is cut', async () => {
    const url = await postgres.createDatabase();
    const [store, sql] = [await openAt(url), await connect(url)];
    const listener = async () =>
      (
        await sql.query(
          `SELECT pid FROM pg_stat_activity WHERE query = 'LISTEN tfledger' AND datname = current_database()`,
        )
      ).rows[0]?.pid;
    store.subscribe({ after: LOG_START }).subscribe();
    const first = await waitFor('a listener', listener);
    await sql.query('SELECT pg_terminate_backend($1)', [first]);
    await waitFor('another listener', async () => ![first, undefined].includes(await listener()));

    const notified = new Promise((resolve) => sql.once('notification', resolve));
    await sql.query('LISTEN tfledger');
    await store.append('a', NO_STREAM, [record()]);
    expect(await notified).toMatchObject({ channel: 'tfledger' });
  });

  it("commits durably and without serialization failures, whatever the database's defaults", async () => {
    const url = await postgres.createDatabase();
    await openAt(url);
    const sql = await connect(url);
    await sql.query(`
      ALTER DATABASE ${sql.database} SET synchronous_commit = off;
      ALTER DATABASE ${sql.database} SET default_transaction_isolation = serializable;
      ALTER TABLE tfledger_events ADD durability text DEFAULT current_setting('synchronous_commit')`);
    const store = await openAt(url);
    await Promise.all([...'abcdefghij'].map((stream) => store.append(stream, NO_STREAM, [record()])));
    expect((await sql.query('SELECT DISTINCT durability FROM tfledger_events')).rows).toEqual([
      { durability: 'on' },
    ]);
  });

  it('refuses a format that is too new, naming the database but not its password', async () => {
    const url = await postgres.createDatabase();
    await openAt(url);
    await (await connect(url)).query('UPDATE tfledger_log SET format = 7');
    await expect(openAt(url.replace('@', ':hunter2@'))).rejects.toMatchObject({
      code: 'store_too_new',
      message: expect.stringMatching(/^PostgreSQL at 127\.0\.0\.1:\d+\/test_\d+ has store format 7/),
    });
  });

  it('says when the database does not exist', async () => {
    await expect(openAt(`${await postgres.createDatabase()}_typo`)).rejects.toThrow(/_typo" does not exist/);
  });
});
