import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { Pipeline } from '#bus';
import {
  adminAuthenticator,
  issuedTokenAuthenticator,
  sessionAuthenticator,
  type Authenticator,
  type IdentityProvider,
} from '#features/access';
import { runTokenAuthenticator } from '#features/runs';
import { dataDirectory, type Environment } from '#local';
import { ReadModels, type Ledger, type OnError } from '#store';
import { isWeakToken, readAdminToken } from './credentials.js';
import { handlersWith, PROJECTIONS, reactorsOf } from './features.js';
import { Metrics } from './health/metrics.js';
import { HeavyThread } from './heavy/heavy-thread.js';
import { LoginLimiter } from './http/login-limiter.js';
import { UploadBudget } from './http/upload-budget.js';
import { Logger } from './logger.js';
import { oidcAuthenticator } from './oidc/authenticator.js';
import type { SignInSettings } from './oidc/sign-in-settings.js';
import { readTrustFile } from './oidc/trust-file.js';
import { openLedger } from './open-ledger.js';
import { readLogLevel, readUploadBudget } from './settings.js';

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
  readonly metrics: Metrics;
  readonly uploads: UploadBudget;
  readonly logins: LoginLimiter;
}

function reportingTo(logger: Logger): OnError {
  return (error, { setAside, ...where }) => {
    const failed = where.consumer === 'projections' ? 'Projecting failed' : 'A reactor failed';
    logger.failure(setAside ? 'A state was set aside' : failed, error, where);
  };
}

/** Only a server that has a provider loads the library for it. */
async function openProvider(settings: SignInSettings, env: Environment): Promise<IdentityProvider> {
  const { RelyingParty } = await import('./oidc/relying-party.js');
  return new RelyingParty(settings, env.TFLEDGER_OIDC_CLIENT_SECRET?.trim());
}

/** With `embeddedToken` they serve one CLI command, which brings its own admin token. */
export async function openServices(env: Environment, embeddedToken?: string): Promise<Services> {
  const embedded = embeddedToken !== undefined;
  const uploads = new UploadBudget(readUploadBudget(env));
  const logger = new Logger(embedded ? 'error' : readLogLevel(env));
  const { issuers, signIn } = readTrustFile(embedded ? {} : env);
  const provider = signIn && (await openProvider(signIn, env));
  const ledger = await openLedger(env);
  try {
    const { clock } = ledger;
    const adminToken = embeddedToken ?? readAdminToken(env);
    if (isWeakToken(adminToken)) logger.warn('The admin token is short enough to guess');
    const runtime = new Runtime(
      [
        adminAuthenticator(ledger, adminToken),
        runTokenAuthenticator(ledger),
        sessionAuthenticator(ledger, adminToken),
        issuedTokenAuthenticator(ledger),
        oidcAuthenticator(issuers, clock),
      ],
      embedded,
    );
    const onError = reportingTo(logger);
    // A command's own server has no other callers to keep the thread free for.
    const worker = embedded ? undefined : new HeavyThread(env, onError);
    const models = await ReadModels.open(ledger, {
      ...{ projections: PROJECTIONS, directory: dataDirectory(env), onError },
      ...{ worker, waiting: worker?.waiting },
    });
    await models.follow(reactorsOf(models, { sendsWebhooks: !embedded }));
    const pipeline = new Pipeline(handlersWith(provider), { ledger, models, heavy: worker });
    const [metrics, logins] = [new Metrics(), new LoginLimiter(clock)];
    return { ledger, models, pipeline, runtime, logger, metrics, uploads, logins };
  } catch (error) {
    await ledger.store.close();
    throw error;
  }
}

export async function closeServices({ ledger, models }: Services): Promise<void> {
  await ledger.afterOutage.stop();
  await models.close();
  await ledger.store.close();
}
