import type { Clock, IdSource } from '#core';
import { ChainedLog, Keyring, PackStore, Vaults, type EventStore, type MasterKeySource } from '#store';
import { Tokens } from './access/tokens.js';
import { Journal } from './journal.js';
import type { Limits } from './limits.js';
import { RunStreams } from './runs/run-streams.js';
import { StateFiles } from './states/state-files.js';
import { StateStreams } from './states/state-streams.js';

export interface LedgerOptions {
  readonly store: EventStore;
  readonly masterKey: MasterKeySource;
  /** The key that the master key is being rotated to. */
  readonly newMasterKey?: Buffer;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly newId: IdSource;
}

/** An open store and the services over it. Commands are functions that take one. */
export class Ledger {
  readonly store: EventStore;
  readonly limits: Limits;
  readonly clock: Clock;
  readonly newId: IdSource;
  readonly journal: Journal;
  readonly vaults: Vaults;
  readonly files: StateFiles;
  readonly states: StateStreams;
  readonly runs: RunStreams;
  readonly tokens: Tokens;

  private constructor(
    { store, limits, clock, newId }: LedgerOptions,
    readonly keyring: Keyring,
  ) {
    const log = new ChainedLog(store, keyring.chainKey);
    this.store = store;
    this.limits = limits;
    this.clock = clock;
    this.newId = newId;
    this.journal = new Journal(log, clock, newId);
    this.vaults = new Vaults(keyring, new PackStore(log, newId));
    this.files = new StateFiles(this.vaults, limits.maxDepth);
    this.states = new StateStreams(this.journal, this.vaults, this.files);
    this.runs = new RunStreams(this.journal, this.vaults);
    this.tokens = new Tokens(this.journal, keyring.chainKey);
  }

  static async open(options: LedgerOptions): Promise<Ledger> {
    return new Ledger(options, await Keyring.open(options.store, options.masterKey, options.newMasterKey));
  }
}
