import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { tempDir } from '../../../../../test/support/cleanup.js';
import {
  describeEventStore,
  record,
  texts,
  wholeLog,
} from '../../../../../test/support/event-store-contract.js';
import { EMPTY_TIP } from '../chain.js';
import { ChainedLog } from '../chained-log.js';
import { openEventStore } from '../open.js';
import { NO_STREAM } from '../port.js';
import { verifyChain } from '../verify.js';

let dataDirectory: string;
const open = () => openEventStore({ dataDirectory });
const files = () => readdirSync(dataDirectory).map((name) => join(dataDirectory, name));

function runSql(sql: string) {
  new Database(join(dataDirectory, 'ledger.sqlite')).exec(sql).close();
}

beforeEach(() => {
  dataDirectory = join(tempDir(), 'data');
});

describeEventStore('SQLite', async () => open);

describe('the SQLite file', () => {
  it('is private to its user', async () => {
    const store = await open();
    await store.append('a', NO_STREAM, [record()]);
    expect(statSync(dataDirectory).mode & 0o777).toBe(0o700);
    expect(files().map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600, 0o600]);
    await store.close();
  });

  it('keeps no trace of a destroyed or replaced key', async () => {
    const store = await open();
    const [destroyed, replaced, kept] = [randomBytes(60), randomBytes(60), randomBytes(90)];
    const onDisk = (value: Buffer) => files().some((file) => readFileSync(file).includes(value));
    await store.keyring.putIfAbsent('a', destroyed);
    await store.keyring.putIfAbsent('b', replaced);
    await store.keyring.destroy('a');
    expect([destroyed, replaced].map(onDisk)).toEqual([false, true]);
    await store.keyring.replace('b', replaced, kept);
    expect([replaced, kept].map(onDisk)).toEqual([false, true]);
    await store.close();
  });

  it('is refused by name when its format is too new', async () => {
    await (await open()).close();
    runSql('PRAGMA user_version = 7');
    await expect(open()).rejects.toMatchObject({
      code: 'store_too_new',
      message: expect.stringMatching(/ledger\.sqlite has store format 7/),
    });
  });

  it('is left alone when it is not a database', async () => {
    await (await open()).close();
    const file = join(dataDirectory, 'ledger.sqlite');
    writeFileSync(file, 'something else entirely');
    await expect(open()).rejects.toMatchObject({ code: 'store_damaged' });
    expect(readFileSync(file, 'utf8')).toBe('something else entirely');
  });

  it('is unavailable while full, and loses nothing', async () => {
    const pragma = jest.spyOn(Database.prototype, 'pragma');
    const store = await open();
    const connection = pragma.mock.contexts[0] as Database.Database;
    pragma.mockRestore();
    await store.append('a', NO_STREAM, [record('kept')]);
    connection.pragma('max_page_count = 20');
    const large = [record('small'), record('x'.repeat(200_000))];
    await expect(store.append('a', 0, large)).rejects.toMatchObject({
      code: 'store_unavailable',
      message: expect.stringContaining('disk is full'),
    });
    expect(texts(await wholeLog(store))).toEqual(['kept']);
    connection.pragma('max_page_count = 1000');
    await store.append('a', 0, large);
    await store.close();
  });
});

describe('verifying a tampered file', () => {
  it.each([
    [`UPDATE events SET data = x'00' WHERE position = 2`, 'a', 1, 'the event does not match its hash'],
    [`UPDATE events SET type = 'Other' WHERE position = 2`, 'a', 1, 'the event does not match its hash'],
    ['UPDATE events SET hash = zeroblob(32) WHERE position = 2', 'a', 1, 'the event does not match its hash'],
    [
      `UPDATE events SET data = x'00' WHERE position = 5`,
      'payload-a',
      0,
      'the payload does not match its hash',
    ],
    ['DELETE FROM events WHERE position = 1', 'a', 1, 'revision 0 is missing before it'],
    ['DELETE FROM events WHERE position IN (2, 3)', 'a', 3, 'revisions 1 to 2 are missing before it'],
  ])('names the one fault after %s', async (sql, stream, revision, problem) => {
    const key = randomBytes(32);
    const store = await open();
    const log = new ChainedLog(store, key);
    await log.append('a', EMPTY_TIP, [record(), record(), record(), record()]);
    await log.append('payload-a', EMPTY_TIP, [record()]);
    runSql(sql);
    expect((await verifyChain(store, key)).faults).toEqual([
      { stream, revision, type: expect.any(String), problem },
    ]);
    await store.close();
  });

  it.each([
    ['a truncated stream', 'DELETE FROM events WHERE position = 2'],
    ['a removed stream', 'DELETE FROM events WHERE position = 3'],
  ])('finds %s with a checkpoint, even after the log has grown again', async (_, sql) => {
    const key = randomBytes(32);
    const store = await open();
    const log = new ChainedLog(store, key);
    await log.append('a', EMPTY_TIP, [record(), record()]);
    await log.append('b', EMPTY_TIP, [record()]);
    const checkpoint = await verifyChain(store, key);
    const problem = async () => (await verifyChain(store, key, checkpoint)).checkpointProblem;
    await log.append('c', EMPTY_TIP, [record()]);
    expect(await problem()).toBeUndefined();

    runSql(sql);
    expect((await verifyChain(store, key)).faults).toEqual([]);
    expect(await problem()).toMatch(/first 3 events are not/);
    runSql('DELETE FROM events WHERE position = 4');
    expect(await problem()).toMatch(/has only 2/);
    await store.close();
  });

  it('counts every event but lists a hundred faults at most', async () => {
    const store = await open();
    await store.append(
      'a',
      NO_STREAM,
      Array.from({ length: 1200 }, () => record()),
    );
    const report = await verifyChain(store, randomBytes(32));
    expect([report.events, report.faults.length]).toEqual([1200, 100]);
    await store.close();
  });
});
