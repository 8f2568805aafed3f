import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { encode } from '@msgpack/msgpack';
import { onCleanup, tempDir } from '../../../../../test/support/cleanup.js';
import { record, wholeLog } from '../../../../../test/support/event-store-contract.js';
import { openEventStore } from '../open.js';
import { MAX_APPEND_BYTES, NO_STREAM, type EventStore } from '../port.js';
import { createBackup } from './backup.js';
import { checkBackup, requireNoUnfinishedRestore, restoreBackup } from './restore.js';

async function emptyStore() {
  const store = await openEventStore({ dataDirectory: tempDir() });
  onCleanup(() => store.close());
  return store;
}

async function filledStore() {
  const store = await emptyStore();
  await store.keyring.putIfAbsent('k', randomBytes(60));
  for (let i = 0; i < 3; i++) await store.append('payload-a', i - 1, [record(randomBytes(MAX_APPEND_BYTES))]);
  await store.append(
    'a',
    NO_STREAM,
    Array.from({ length: 700 }, (_, i) => record(`${i}`)),
  );
  await store.append('b', NO_STREAM, [record('')]);
  await store.append('a', 699, [record()]);
  return store;
}

async function contents(store: EventStore) {
  const log = (await wholeLog(store)).map((r) => [
    r.stream,
    r.revision,
    r.id,
    r.type,
    r.hash.toString('hex'),
    r.data.toString('base64'),
  ]);
  return { log, names: await store.keyring.names(), key: await store.keyring.get('k') };
}

const check = (bytes: Buffer) => checkBackup(() => Readable.from([bytes]));
const backUp = async (store: EventStore) => check(await buffer(createBackup(store)));

describe('backup and restore', () => {
  it('copies every record in commit order, and the keys', async () => {
    const [source, target] = [await filledStore(), await emptyStore()];
    await restoreBackup(target, await backUp(source));
    expect(await contents(target)).toEqual(await contents(source));
    await requireNoUnfinishedRestore(target);
  });

  it('ends where the log ended when it began, while writers carry on', async () => {
    const source = await filledStore();
    const before = await contents(source);
    const chunks: Buffer[] = [];
    for await (const chunk of createBackup(source)) {
      if (chunks.push(chunk) === 1 || chunks.length > 20) continue;
      await source.keyring.putIfAbsent(`late-${chunks.length}`, randomBytes(8));
      await source.append(`late-${chunks.length}`, NO_STREAM, [record(), record()]);
    }
    const target = await emptyStore();
    await restoreBackup(target, await check(Buffer.concat(chunks)));
    expect((await wholeLog(source)).length).toBeGreaterThan(before.log.length);
    expect(await contents(target)).toEqual({ ...before, names: expect.arrayContaining(before.names) });
  });

  it('keeps a key that is destroyed after the events that need it were copied', async () => {
    const source = await filledStore();
    const readAll = source.readAll.bind(source);
    source.readAll = (range) => readAll(range).finally(() => source.keyring.destroy('k'));
    expect([...(await backUp(source)).keys.keys()]).toEqual(['k']);
  });

  it('fails the stream when the store fails', async () => {
    const source = await filledStore();
    jest.spyOn(source.keyring, 'names').mockRejectedValue(new Error('gone'));
    await expect(buffer(createBackup(source))).rejects.toThrow('gone');
  });

  it('guards an interrupted restore, and finishes it with the same backup only', async () => {
    const [source, target] = [await filledStore(), await emptyStore()];
    const backup = await backUp(source);
    const crash = (events: number) => {
      if (events > 100) throw new Error('crash');
    };
    await expect(restoreBackup(target, backup, crash)).rejects.toThrow('crash');
    await expect(requireNoUnfinishedRestore(target)).rejects.toMatchObject({ code: 'restore_unfinished' });
    await expect(restoreBackup(target, await backUp(await emptyStore()))).rejects.toMatchObject({
      code: 'restore_unfinished',
    });
    await restoreBackup(target, backup);
    expect(await contents(target)).toEqual(await contents(source));
  });

  it.each([
    ['an event', (store: EventStore) => store.append('x', NO_STREAM, [record()])],
    ['a key', (store: EventStore) => store.keyring.putIfAbsent('k', randomBytes(8))],
  ])('leaves alone a store that has %s', async (_, fill) => {
    const target = await emptyStore();
    await fill(target);
    const before = await contents(target);
    await expect(restoreBackup(target, await backUp(await filledStore()))).rejects.toMatchObject({
      code: 'store_not_empty',
    });
    expect(await contents(target)).toEqual(before);
  });

  it.each<[string, string, (bytes: Buffer) => Buffer]>([
    ['cut in half', 'backup_damaged', (bytes) => bytes.subarray(0, bytes.length / 2)],
    ['missing its last byte', 'backup_damaged', (bytes) => bytes.subarray(0, -1)],
    ['changed in one byte', 'backup_damaged', (bytes) => bytes.fill(bytes[200_000]! ^ 1, 200_000, 200_001)],
    ['cut and compressed again', 'backup_damaged', (bytes) => gzipSync(gunzipSync(bytes).subarray(0, -200))],
    ['empty', 'not_a_backup', () => Buffer.alloc(0)],
    ['a state file', 'not_a_backup', () => Buffer.from('{"version":4}')],
    ['another gzip file', 'not_a_backup', () => gzipSync('{"version":4}')],
    ['from a later release', 'store_too_new', () => gzipSync(encode({ kind: 'tfledger-backup', format: 7 }))],
  ])('refuses a file that is %s', async (_, code, spoil) => {
    const bytes = await buffer(createBackup(await filledStore()));
    await expect(check(spoil(bytes))).rejects.toMatchObject({ code });
  });
});
