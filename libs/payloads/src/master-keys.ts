import { LedgerError } from '#core';
import type { KeyringStore } from '#event-store';
import { decrypt, encrypt } from './cipher.js';

/** The keyring entry that holds the store's own keys. Whichever master key wraps it is the one in use. */
export const STORE_ENTRY = 'store';

/** The master key and, around a rotation, the one that replaces it. An entry may be wrapped by either. */
export class MasterKeys {
  constructor(
    private readonly current: Buffer,
    private readonly next?: Buffer,
  ) {}

  /** Fails with `wrong_master_key` unless one of the keys opens the entry. */
  unwrap(name: string, entry: Buffer | undefined): { keys: Buffer; masterKey: Buffer } {
    for (const masterKey of [this.next, this.current]) {
      const keys = masterKey && entry && decrypt(masterKey, name, entry);
      if (keys) return { keys, masterKey };
    }
    throw new LedgerError('internal', 'wrong_master_key', 'The master key does not open this store.', {
      remedy:
        'Set TFLEDGER_MASTER_KEY to the key that the store was made with, or last rotated to. During a rotation, set TFLEDGER_NEW_MASTER_KEY as well.',
    });
  }

  /** Adds an entry unless it exists. A key that has been replaced never wraps one: it could not be read again. */
  async add(entries: KeyringStore, name: string, keys: Buffer): Promise<void> {
    await entries.putIfAbsent(name, encrypt(await this.inUse(entries), name, keys));
    // A rotation may have run from start to end since the key was chosen.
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
    // States that were created meanwhile were still given the old key.
    return rewrapped + (await this.rewrap(entries, await entries.names(), next));
  }

  private async inUse(entries: KeyringStore): Promise<Buffer> {
    return this.unwrap(STORE_ENTRY, await entries.get(STORE_ENTRY)).masterKey;
  }

  private async rewrap(entries: KeyringStore, names: readonly string[], target: Buffer): Promise<number> {
    let rewrapped = 0;
    for (const name of names) {
      const entry = await entries.get(name);
      if (!entry) continue;
      const { keys, masterKey } = this.unwrap(name, entry);
      // Losing the swap means that someone else rewrapped or destroyed the entry.
      if (masterKey !== target && (await entries.replace(name, entry, encrypt(target, name, keys))))
        rewrapped++;
    }
    return rewrapped;
  }
}
