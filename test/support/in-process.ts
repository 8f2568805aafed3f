import { randomBytes, randomUUID } from 'node:crypto';
import { Pipeline } from '#bus';
import type { Operation } from '#contract';
import type { Principal, Recorded } from '#core';
import { engineOperations } from '#features/states';
import {
  DEFAULT_LIMITS,
  hashed,
  Ledger,
  openEventStore,
  ALL_PARTITIONS,
  type ReadModelSettings,
  ReadModels,
  type EventStore,
} from '#store';
import { FORMATS, HANDLERS, PROJECTIONS, reactorsOf } from '../../apps/server/src/features.js';
import { onCleanup, tempDir } from './cleanup.js';

export const ADMIN: Principal = { actor: 'admin', role: 'admin', scope: '*' };
export const READER: Principal = { actor: 'auditor', role: 'reader', scope: '*' };

/** A ledger on a real SQLite store, without the HTTP server. */
export class InProcessLedger {
  now = new Date('2026-03-01T00:00:00Z');
  ledger!: Ledger;
  models!: ReadModels;
  pipeline!: Pipeline;

  private constructor(
    readonly dataDirectory: string,
    readonly masterKey: Buffer,
  ) {}

  /** Given `shared`, opens the same store and read models as a second process would, with cold caches. */
  static async open(
    shared?: Pick<InProcessLedger, 'dataDirectory' | 'masterKey'>,
    wrap = (store: EventStore) => store,
    limits = DEFAULT_LIMITS,
    settings: Partial<ReadModelSettings> = {},
  ): Promise<InProcessLedger> {
    const self = new InProcessLedger(
      shared?.dataDirectory ?? tempDir('data'),
      shared?.masterKey ?? randomBytes(32),
    );
    const store = await openEventStore({ dataDirectory: self.dataDirectory });
    onCleanup(() => store.close());
    const ledger = (self.ledger = await Ledger.open({
      store: wrap(store),
      formats: FORMATS,
      masterKey: () => self.masterKey,
      limits,
      clock: () => self.now,
      newId: randomUUID,
    }));
    const failures: unknown[] = [];
    const models = (self.models = await ReadModels.open(ledger, {
      projections: PROJECTIONS,
      directory: self.dataDirectory,
      onError: (error) => failures.push(error),
      ...settings,
    }));
    await models.follow();
    // A reactor works only when a query waits for it, so that no other test finds its events in the log.
    for (const reactor of reactorsOf(models)) models.addReactor(reactor);
    self.pipeline = new Pipeline(HANDLERS, { ledger, models });
    onCleanup(async () => {
      await ledger.afterOutage.stop();
      await models.close();
      if (failures.length > 0) throw failures[0];
    });
    return self;
  }

  /** As the buses would. A list gets up to 1,000 items. */
  ask<Result>(operation: Operation<any, Result>, input: object = {}, caller = ADMIN): Promise<Result> {
    return this.pipeline.run({ operation, caller, input: { limit: 1000, ...input } });
  }

  async write(state: string, file: string | Buffer, caller = ADMIN, lockId?: string): Promise<void> {
    const upload = await hashed(Buffer.from(file));
    await this.ask(engineOperations.write, { state, upload, lockId, intent: 'normal' }, caller);
  }

  /** Runs SQL on the read models, once they have every event. */
  rows(query: string): Promise<unknown[]> {
    return this.models.read(async (view) =>
      (await view.waitFor(ALL_PARTITIONS)).tables.database.prepare(query).all(),
    );
  }

  /** Oldest first. */
  async events(stream: string): Promise<Recorded[]> {
    const events = [];
    for await (const event of this.ledger.journal.read(stream)) events.push(event);
    return events;
  }
}
