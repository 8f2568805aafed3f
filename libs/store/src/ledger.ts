import type { Clock, IdSource, StreamFormat } from '#core';
import { AfterOutage } from './journal/after-outage.js';
import { StreamFormats } from './journal/formats.js';
import { Journal } from './journal/journal.js';
import type { Limits } from './limits.js';
import { ChainedLog } from './log/chained-log.js';
import type { EventStore } from './log/port.js';
import { WriteHealth } from './log/write-health.js';
import { Keyring, type MasterKeySource } from './payloads/keyring.js';
import { PackStore } from './payloads/pack-store.js';
import { StateFiles } from './payloads/state-files.js';
import { Vaults } from './payloads/vault.js';

export interface LedgerOptions {
  readonly store: EventStore;
  readonly formats: readonly StreamFormat[];
  readonly masterKey: MasterKeySource;
  /** The key that the master key is being rotated to. */
  readonly newMasterKey?: Buffer;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly newId: IdSource;
}

/** An open store: its events, payloads and keys. Commands are functions that take one. */
export class Ledger {
  readonly store: EventStore;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly newId: IdSource;
  readonly formats: StreamFormats;
  readonly journal: Journal;
  readonly vaults: Vaults;
  readonly files: StateFiles;
  readonly writeHealth: WriteHealth;
  readonly afterOutage: AfterOutage = new AfterOutage();

  private constructor(
    { store, formats, limits, clock, newId }: LedgerOptions,
    readonly keyring: Keyring,
  ) {
    const log = new ChainedLog(store, keyring.chainKey);
    this.store = store;
    this.limits = limits;
    this.clock = clock;
    this.newId = newId;
    this.formats = new StreamFormats(formats);
    this.journal = new Journal(log, this.formats, clock, newId);
    this.writeHealth = new WriteHealth(log, newId);
    this.vaults = new Vaults(keyring, new PackStore(log, newId));
    this.files = new StateFiles(this.vaults, limits.maxDepth);
  }

  static async open(options: LedgerOptions): Promise<Ledger> {
    return new Ledger(options, await Keyring.open(options.store, options.masterKey, options.newMasterKey));
  }
}
