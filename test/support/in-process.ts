import { randomBytes, randomUUID } from 'node:crypto';
import type { Principal } from '#core';
import { DEFAULT_LIMITS, Ledger, writeState } from '#ledger';
import { ReadModels } from '#projections';
import { hashed, openEventStore, type EventStore } from '#store';
import { onCleanup, tempDir } from './cleanup.js';

export const ADMIN: Principal = { actor: 'admin', role: 'admin', scope: '*' };
export const READER: Principal = { actor: 'auditor', role: 'reader', scope: '*' };

/** A ledger on a real SQLite store, without the HTTP server. */
export class InProcessLedger {
  now = new Date('2026-03-01T00:00:00Z');
  ledger!: Ledger;
  models!: ReadModels;

  private constructor(
    readonly dataDirectory: string,
    readonly masterKey: Buffer,
  ) {}

  /** Given `shared`, opens the same store and read models as a second process would, with cold caches. */
  static async open(
    shared?: InProcessLedger,
    wrap = (store: EventStore) => store,
    limits = DEFAULT_LIMITS,
  ): Promise<InProcessLedger> {
    const self = new InProcessLedger(
      shared?.dataDirectory ?? tempDir('data'),
      shared?.masterKey ?? randomBytes(32),
    );
    const store = await openEventStore({ dataDirectory: self.dataDirectory });
    onCleanup(() => store.close());
    self.ledger = await Ledger.open({
      store: wrap(store),
      masterKey: () => self.masterKey,
      limits,
      clock: () => self.now,
      newId: randomUUID,
    });
    const failures: unknown[] = [];
    self.models = await ReadModels.open(self.ledger, self.dataDirectory, (error) => failures.push(error));
    onCleanup(async () => {
      await self.models.close();
      if (failures.length > 0) throw failures[0];
    });
    return self;
  }

  async write(state: string, file: string | Buffer, caller = ADMIN, lockId?: string): Promise<void> {
    await writeState(this.ledger, state, caller, await hashed(Buffer.from(file)), lockId);
  }
}
