import { LedgerError } from '#core';
import type { KeyringStore } from '../log/port.js';
import { decrypt, encrypt } from './cipher.js';

/** The keyring entry that holds the store's own keys. Whichever master key wraps it is the one in use. */
export const STORE_ENTRY = 'store';

/** An entry is one wrapped copy of its keys, or two of the same length: see `add`. */
function openEntry(masterKey: Buffer, name: string, entry: Buffer): Buffer | undefined {
  const half = entry.length / 2;
  return (
    decrypt(masterKey, name, entry) ??
    decrypt(masterKey, name, entry.subarray(0, half)) ??
    decrypt(masterKey, name, entry.subarray(half))
  );
}

/** The master key and, around a rotation, the one that replaces it. An entry may be wrapped by either. */
export class MasterKeys {
  constructor(
    private readonly current: Buffer,
    private readonly next?: Buffer,
  ) {}

  /** Fails with `wrong_master_key` unless one of the keys opens the entry. */
  unwrap(name: string, entry: Buffer | undefined): { keys: Buffer; masterKey: Buffer } {
    for (const masterKey of [this.next, this.current]) {
      const keys = masterKey && entry && openEntry(masterKey, name, entry);
      if (keys) return { keys, masterKey };
    }
    throw new LedgerError('internal', 'wrong_master_key', 'The master key does not open this store.', {
      remedy:
        'Set TFLEDGER_MASTER_KEY to the key that the store was made with, or last rotated to. During a rotation, set TFLEDGER_NEW_MASTER_KEY as well.',
    });
  }

  /** Adds an entry unless it exists. A key that has been replaced never wraps one: it could not be read again. */
  async add(entries: KeyringStore, name: string, keys: Buffer): Promise<void> {
    // A whole rotation may pass before the entry lands, and this server may die right after. So while one is
    // ahead, the entry holds a copy for each key.
    const wrappers = new Set([await this.inUse(entries), this.next ?? this.current]);
    await entries.putIfAbsent(name, Buffer.concat([...wrappers].map((key) => encrypt(key, name, keys))));
    const masterKey = await this.inUse(entries);
    if (masterKey === this.next) await this.rewrap(entries, [name], masterKey);
  }

  /**
   * Wraps every entry with the new key, and returns how many needed it. The store's entry goes last, so that
   * after a crash the new key alone is refused at start, not later on some state. Repeating it finishes it.
   */
  async rotate(entries: KeyringStore): Promise<number> {
    const { next } = this;
    if (!next || next.equals(this.current)) {
      throw new LedgerError(
        'conflict',
        'no_new_master_key',
        'The server has no new master key to rotate to.',
        {
          remedy:
            'Make one with openssl rand -base64 32, and restart every server with it in TFLEDGER_NEW_MASTER_KEY, leaving TFLEDGER_MASTER_KEY as it is.',
        },
      );
    }
    const states = (await entries.names()).filter((name) => name !== STORE_ENTRY);
    const rewrapped = await this.rewrap(entries, [...states, STORE_ENTRY], next);
    // States that were created meanwhile still have a copy for the old key.
    return rewrapped + (await this.rewrap(entries, await entries.names(), next));
  }

  private async inUse(entries: KeyringStore): Promise<Buffer> {
    return this.unwrap(STORE_ENTRY, await entries.get(STORE_ENTRY)).masterKey;
  }

  private async rewrap(entries: KeyringStore, names: readonly string[], target: Buffer): Promise<number> {
    let rewrapped = 0;
    for (const name of names) {
      const entry = await entries.get(name);
      if (!entry || decrypt(target, name, entry)) continue;
      const { keys } = this.unwrap(name, entry);
      // Losing the swap means that someone else rewrapped or destroyed the entry.
      if (await entries.replace(name, entry, encrypt(target, name, keys))) rewrapped++;
    }
    return rewrapped;
  }
}
