import { randomBytes } from 'node:crypto';
import { onCleanup, tempDir } from '../../../../test/support/cleanup.js';
import { openEventStore } from '../log/open.js';
import type { EventStore } from '../log/port.js';
import { Keyring } from './keyring.js';

const [OLD, NEW] = [randomBytes(32), randomBytes(32)];
const IDS = ['a-0', 'b-0', 'c-0'];
const WRONG_KEY = { code: 'wrong_master_key' };

let store: EventStore;
const open = (masterKey: Buffer, next?: Buffer) => Keyring.open(store, () => masterKey, next);
const keysOf = async (keyring: Keyring) => [
  keyring.chainKey,
  await Promise.all(IDS.map((id) => keyring.find(id))),
];

/** Runs `interruption` before the keyring's nth call of `method`, counting from 0. */
function beforeCall(method: 'replace' | 'putIfAbsent', nth: number, interruption: () => Promise<unknown>) {
  const original: any = store.keyring[method].bind(store.keyring);
  let calls = 0;
  store.keyring[method] = async (...args: unknown[]) => {
    if (calls++ === nth) await interruption();
    return original(...args);
  };
}

beforeEach(async () => {
  store = await openEventStore({ dataDirectory: tempDir() });
  onCleanup(() => store.close());
  const keyring = await open(OLD);
  for (const id of IDS) await keyring.ensure(id);
});

describe('rotating the master key', () => {
  it.each([0, 1, 2, 3])(
    'loses nothing in a crash after %i entries, and is finished by a repeat',
    async (done) => {
      const before = await keysOf(await open(OLD));
      beforeCall('replace', done, () => Promise.reject(new Error('crash')));
      await expect((await open(OLD, NEW)).rotate()).rejects.toThrow('crash');
      await expect(open(NEW)).rejects.toMatchObject(WRONG_KEY);
      expect(await keysOf(await open(OLD, NEW))).toEqual(before);

      expect(await (await open(OLD, NEW)).rotate()).toBe(4 - done);
      expect(await keysOf(await open(NEW))).toEqual(before);
      await expect(open(OLD)).rejects.toMatchObject(WRONG_KEY);
    },
  );

  it('covers a state that another server creates meanwhile', async () => {
    const other = await open(OLD, NEW);
    beforeCall('replace', 2, () => other.ensure('late-0'));
    await (await open(OLD, NEW)).rotate();
    expect(await (await open(NEW)).find('late-0')).toEqual(await other.find('late-0'));
  });

  it('covers a state whose creation straddles the whole rotation', async () => {
    beforeCall('putIfAbsent', 0, async () => (await open(OLD, NEW)).rotate());
    const keys = await (await open(OLD, NEW)).ensure('late-0');
    expect(await (await open(NEW)).find('late-0')).toEqual(keys);
  });

  it('covers such a state also when its server dies as the entry lands', async () => {
    const put = store.keyring.putIfAbsent.bind(store.keyring);
    store.keyring.putIfAbsent = async (name, entry) => {
      await (await open(OLD, NEW)).rotate();
      await put(name, entry);
      throw new Error('crash');
    };
    await expect((await open(OLD, NEW)).ensure('late-0')).rejects.toThrow('crash');
    const keys = await (await open(OLD, NEW)).ensure('late-0');
    expect(await (await open(NEW)).find('late-0')).toEqual(keys);
  });

  it('leaves the old key nothing to open, also of a state made while both keys were set', async () => {
    const [stale, keyring] = [await open(OLD), await open(OLD, NEW)];
    await keyring.ensure('early-0');
    expect(await keyring.rotate()).toBe(5);
    await expect(stale.find('early-0')).rejects.toMatchObject(WRONG_KEY);
  });

  it('does not bring back a key that is destroyed meanwhile', async () => {
    const keyring = await open(OLD, NEW);
    beforeCall('replace', 0, () => keyring.destroy('a-0'));
    expect(await keyring.rotate()).toBe(3);
    await expect(keyring.find('a-0')).rejects.toMatchObject({ code: 'key_destroyed' });
  });

  it('keeps using the old key until it begins, so that servers can restart one by one', async () => {
    const keys = await (await open(OLD, NEW)).ensure('early-0');
    expect(await (await open(OLD)).find('early-0')).toEqual(keys);
  });

  it('stops a server that lacks the new key from making keys that nobody could read', async () => {
    const stale = await open(OLD);
    await (await open(OLD, NEW)).rotate();
    await expect(stale.ensure('late-0')).rejects.toMatchObject(WRONG_KEY);
    expect(await store.keyring.get('late-0')).toBeUndefined();
  });

  it.each([undefined, Buffer.from(OLD)])('needs a key that is new (%#)', async (next) => {
    await expect((await open(OLD, next)).rotate()).rejects.toMatchObject({ code: 'no_new_master_key' });
  });
});
