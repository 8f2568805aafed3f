import { randomUUID } from 'node:crypto';
import { openEventStore } from '#event-store';
import {
  adminAuthenticator,
  issuedTokenAuthenticator,
  Ledger,
  runTokenAuthenticator,
  type Authenticator,
} from '#ledger';
import { dataDirectory, type Environment } from '#local';
import { ReadModels } from '#projections';
import { Logger } from './logger.js';
import { masterKeySource, readLimits, readNewMasterKey } from './settings.js';

/** What this process is, beyond its ledger. */
export class Runtime {
  readonly instance: string = randomUUID();
  private readonly stopping = new AbortController();

  constructor(readonly authenticators: readonly Authenticator[]) {}

  /** Aborted when the server begins to stop, so that open-ended responses end. */
  get stopSignal(): AbortSignal {
    return this.stopping.signal;
  }

  beginStopping(): void {
    this.stopping.abort();
  }
}

/** Everything that handlers may inject, by its class. */
export interface Services {
  readonly ledger: Ledger;
  readonly models: ReadModels;
  readonly runtime: Runtime;
  readonly logger: Logger;
}

export async function openServices(env: Environment, adminToken: () => string): Promise<Services> {
  const limits = readLimits(env);
  const directory = dataDirectory(env);
  const store = await openEventStore({ dataDirectory: directory, url: env.TFLEDGER_STORE });
  try {
    const clock = (): Date => new Date();
    const ledger = await Ledger.open({
      store,
      masterKey: masterKeySource(env),
      newMasterKey: readNewMasterKey(env),
      limits,
      clock,
      newId: randomUUID,
    });
    const runtime = new Runtime([
      adminAuthenticator(ledger.tokens, adminToken()),
      runTokenAuthenticator(ledger),
      issuedTokenAuthenticator(ledger.tokens),
    ]);
    const logger = new Logger();
    const models = await ReadModels.open(ledger, directory, (error) =>
      logger.failure('Projecting failed', error),
    );
    return { ledger, models, runtime, logger };
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function closeServices({ ledger, models }: Services): Promise<void> {
  await models.close();
  await ledger.store.close();
}
