import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { Pipeline } from '#bus';
import { adminAuthenticator, issuedTokenAuthenticator, type Authenticator } from '#features/access';
import { driftReactor } from '#features/drift';
import { runTokenAuthenticator } from '#features/runs';
import { secretsReactor } from '#features/secrets';
import { webhooksReactor } from '#features/webhooks';
import { dataDirectory, type Environment } from '#local';
import { Ledger, openEventStore, Reactors, ReadModels } from '#store';
import { isWeakToken, masterKeySource, readAdminToken, readNewMasterKey } from './credentials.js';
import { FORMATS, HANDLERS, PROJECTIONS } from './features.js';
import { Metrics } from './health/metrics.js';
import { LoginLimiter } from './http/login-limiter.js';
import { UploadBudget } from './http/upload-budget.js';
import { Logger } from './logger.js';
import { oidcAuthenticator } from './oidc/authenticator.js';
import { readTrustedIssuers } from './oidc/trust-file.js';
import { readLimits, readLogLevel, readUploadBudget } from './settings.js';

/** What this process is, beyond its ledger. */
export class Runtime {
  readonly instance: string = randomUUID();
  /** Aborted when the server begins to stop, so that open-ended responses end. */
  readonly stopping: AbortController = new AbortController();

  constructor(
    readonly authenticators: readonly Authenticator[],
    /** Whether it serves one CLI command and then stops. */
    readonly embedded: boolean,
  ) {
    // Each open event stream listens.
    setMaxListeners(Infinity, this.stopping.signal);
  }
}

/** Everything that controllers may inject, by its class. */
export interface Services {
  readonly ledger: Ledger;
  readonly models: ReadModels;
  readonly pipeline: Pipeline;
  readonly runtime: Runtime;
  readonly logger: Logger;
  readonly reactors: Reactors;
  readonly metrics: Metrics;
  readonly uploads: UploadBudget;
  readonly logins: LoginLimiter;
}

/** With `embeddedToken` they serve one CLI command, which brings its own admin token. */
export async function openServices(env: Environment, embeddedToken?: string): Promise<Services> {
  const embedded = embeddedToken !== undefined;
  const limits = readLimits(env);
  const uploads = new UploadBudget(readUploadBudget(env));
  const logger = new Logger(embedded ? 'error' : readLogLevel(env));
  const issuers = embedded ? [] : readTrustedIssuers(env);
  const directory = dataDirectory(env);
  const store = await openEventStore({ dataDirectory: directory, url: env.TFLEDGER_STORE });
  try {
    const clock = (): Date => new Date();
    const ledger = await Ledger.open({
      store,
      formats: FORMATS,
      masterKey: masterKeySource(env),
      newMasterKey: readNewMasterKey(env),
      limits,
      clock,
      newId: randomUUID,
    });
    const adminToken = embeddedToken ?? readAdminToken(env);
    if (isWeakToken(adminToken)) logger.warn('The admin token is short enough to guess');
    const runtime = new Runtime(
      [
        adminAuthenticator(ledger, adminToken),
        runTokenAuthenticator(ledger),
        issuedTokenAuthenticator(ledger),
        oidcAuthenticator(issuers, clock),
      ],
      embedded,
    );
    const models = await ReadModels.open(ledger, PROJECTIONS, directory, (error) =>
      logger.failure('Projecting failed', error),
    );
    const reactors = new Reactors(ledger, directory, (error, reactor) =>
      logger.failure('A reactor failed', error, { reactor }),
    );
    await reactors.start(driftReactor(models));
    await reactors.start(secretsReactor(models));
    if (!embedded) await reactors.start(webhooksReactor(ledger));
    const pipeline = new Pipeline(HANDLERS, { ledger, models, reactors });
    const [metrics, logins] = [new Metrics(), new LoginLimiter(clock)];
    return { ledger, models, pipeline, runtime, logger, reactors, metrics, uploads, logins };
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function closeServices({ ledger, models, reactors }: Services): Promise<void> {
  await ledger.afterOutage.stop();
  await reactors.stop();
  await models.close();
  await ledger.store.close();
}
