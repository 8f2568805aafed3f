import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { LedgerError, type KeyId } from '#core';
import { requireNoUnfinishedRestore } from '../log/backup/restore.js';
import type { EventStore, KeyringStore } from '../log/port.js';
import { hasEvents } from '../log/scan.js';
import { encrypt, KEY_BYTES } from './cipher.js';
import { MasterKeys, STORE_ENTRY } from './master-keys.js';

const MAX_CACHED_STATES = 10_000;

export interface StateKeys {
  readonly data: Buffer;
  readonly fingerprint: Buffer;
}

/** Gives the master key. Only for a new store may it make one. */
export type MasterKeySource = (store: 'new' | 'existing') => Buffer;

/** Every keyring entry is two random keys, wrapped by the master key and bound to the entry's name. */
function newKeys(): Buffer {
  return randomBytes(2 * KEY_BYTES);
}

function split({ keys }: { keys: Buffer }): [Buffer, Buffer] {
  return [keys.subarray(0, KEY_BYTES), keys.subarray(KEY_BYTES)];
}

export class Keyring {
  private readonly cache = new LRUCache<KeyId, StateKeys>({ max: MAX_CACHED_STATES });

  private constructor(
    private readonly entries: KeyringStore,
    private readonly masterKeys: MasterKeys,
    readonly chainKey: Buffer,
    readonly searchKey: Buffer,
  ) {}

  static async open(store: EventStore, source: MasterKeySource, newMasterKey?: Buffer): Promise<Keyring> {
    await requireNoUnfinishedRestore(store);
    // In this order, another server that starts on the same new store cannot make it look damaged.
    const used = await hasEvents(store);
    const existing = await store.keyring.get(STORE_ENTRY);
    if (!existing && used) {
      throw new LedgerError('internal', 'keyring_missing', 'The store has events, but its keyring is gone.', {
        remedy: 'Restore the store from a backup.',
      });
    }
    const masterKey = source(existing ? 'existing' : 'new');
    const entry =
      existing ?? (await store.keyring.putIfAbsent(STORE_ENTRY, encrypt(masterKey, STORE_ENTRY, newKeys())));
    const masterKeys = new MasterKeys(masterKey, newMasterKey);
    return new Keyring(store.keyring, masterKeys, ...split(masterKeys.unwrap(STORE_ENTRY, entry)));
  }

  /** The keys for reading. Fails with `key_destroyed` when they are gone. */
  async find(id: KeyId): Promise<StateKeys> {
    const keys = await this.load(id);
    if (keys) return keys;
    throw new LedgerError('not-found', 'key_destroyed', `The key ${id} was destroyed, and its data with it.`);
  }

  /** The keys for writing, which are made on first use. */
  async ensure(id: KeyId): Promise<StateKeys> {
    const keys = await this.load(id);
    if (keys) return keys;
    await this.masterKeys.add(this.entries, id, newKeys());
    return this.find(id);
  }

  async destroy(id: KeyId): Promise<void> {
    await this.entries.destroy(id);
    this.forget(id);
  }

  /** Drops this process's copy of a destroyed key. */
  forget(id: KeyId): void {
    this.cache.delete(id);
  }

  forgetAll(): void {
    this.cache.clear();
  }

  rotate(): Promise<number> {
    return this.masterKeys.rotate(this.entries);
  }

  private async load(id: KeyId): Promise<StateKeys | undefined> {
    const cached = this.cache.get(id);
    if (cached) return cached;
    const entry = await this.entries.get(id);
    if (!entry) return undefined;
    const [data, fingerprint] = split(this.masterKeys.unwrap(id, entry));
    this.cache.set(id, { data, fingerprint });
    return { data, fingerprint };
  }
}
