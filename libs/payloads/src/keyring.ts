import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { LedgerError } from '#core';
import type { KeyId } from '#domain';
import { LOG_START, type EventStore, type KeyringStore } from '#event-store';
import { decrypt, encrypt, KEY_BYTES } from './cipher.js';

const STORE_ENTRY = 'store';
const MAX_CACHED_STATES = 10_000;

export interface StateKeys {
  readonly data: Buffer;
  readonly fingerprint: Buffer;
}

/** Gives the master key. Only for a new store may it make one. */
export type MasterKeySource = (store: 'new' | 'existing') => Buffer;

/** Every keyring entry is two random keys, wrapped by the master key and bound to the entry's name. */
function newEntry(masterKey: Buffer, name: string): Buffer {
  return encrypt(masterKey, name, randomBytes(2 * KEY_BYTES));
}

function unwrap(masterKey: Buffer, name: string, entry: Buffer | undefined): [Buffer, Buffer] {
  const keys = entry && decrypt(masterKey, name, entry);
  if (keys) return [keys.subarray(0, KEY_BYTES), keys.subarray(KEY_BYTES)];
  throw new LedgerError('internal', 'wrong_master_key', 'The master key does not open this store.', {
    remedy: 'Set TFLEDGER_MASTER_KEY to the key that the store was made with, or last rotated to.',
  });
}

export class Keyring {
  private readonly cache = new LRUCache<KeyId, StateKeys>({ max: MAX_CACHED_STATES });

  private constructor(
    private readonly entries: KeyringStore,
    private readonly masterKey: Buffer,
    readonly chainKey: Buffer,
    readonly searchKey: Buffer,
  ) {}

  static async open(store: EventStore, source: MasterKeySource): Promise<Keyring> {
    // In this order, another server that starts on the same new store cannot make it look damaged.
    const { records } = await store.readAll({ after: LOG_START, limit: 1 });
    const existing = await store.keyring.get(STORE_ENTRY);
    if (!existing && records.length > 0) {
      throw new LedgerError('internal', 'keyring_missing', 'The store has events, but its keyring is gone.', {
        remedy: 'Restore the store from a backup.',
      });
    }
    const masterKey = source(existing ? 'existing' : 'new');
    const entry =
      existing ?? (await store.keyring.putIfAbsent(STORE_ENTRY, newEntry(masterKey, STORE_ENTRY)));
    return new Keyring(store.keyring, masterKey, ...unwrap(masterKey, STORE_ENTRY, entry));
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
    // A key wrapped by a master key that has since been replaced could never be read again.
    unwrap(this.masterKey, STORE_ENTRY, await this.entries.get(STORE_ENTRY));
    await this.entries.putIfAbsent(id, newEntry(this.masterKey, id));
    return this.find(id);
  }

  private async load(id: KeyId): Promise<StateKeys | undefined> {
    const cached = this.cache.get(id);
    if (cached) return cached;
    const entry = await this.entries.get(id);
    if (!entry) return undefined;
    const [data, fingerprint] = unwrap(this.masterKey, id, entry);
    this.cache.set(id, { data, fingerprint });
    return { data, fingerprint };
  }
}
