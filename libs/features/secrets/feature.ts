import { handleCommand, handleQuery, type Feature } from '#bus';
import { secretOperations } from '#contract';
import { listEvents } from '#features/audit';
import { OF_RUN } from '#features/runs';
import type { StateProjection } from '#features/states';
import { knownSecretsProjection } from '#redaction';
import { allowancesProjection, allowValue, listAllowances, revokeAllowance } from './allowances.js';
import { allowanceFormat } from './domain/allowances.js';
import { SECRET_EVENT_TYPES, secretFormat } from './domain/events.js';
import { explainSecret } from './explain.js';
import { runSecretsProjection } from './learn-from-runs.js';
import { versionSecretsProjection } from './learn-from-versions.js';
import { schemasProjection } from './learn-schemas.js';
import { listSecrets } from './list-secrets.js';
import { secretHistoryProjection } from './projection.js';
import { purgedProducersProjection } from './purged-producers.js';
import { SECRETS_REACTOR } from './reactor.js';
import { listUnwrittenSecrets } from './unwritten.js';

const AFTER_REACTOR = { waitsFor: [SECRETS_REACTOR] };

/** Which values are secret, which redaction is told, and when each secret was last written. */
export const secretsFeature: Feature<StateProjection> = {
  formats: [secretFormat, allowanceFormat],
  projections: [
    knownSecretsProjection,
    versionSecretsProjection,
    runSecretsProjection,
    schemasProjection,
    secretHistoryProjection,
    purgedProducersProjection,
    allowancesProjection,
  ],
  handlers: [
    handleQuery(secretOperations.listSecrets, listSecrets, ({ withoutUses }) =>
      withoutUses ? AFTER_REACTOR : { ...AFTER_REACTOR, opensOthers: true },
    ),
    handleQuery(secretOperations.listUnwrittenSecrets, listUnwrittenSecrets, { ...AFTER_REACTOR, ...OF_RUN }),
    handleQuery(secretOperations.explainSecret, explainSecret),
    handleQuery(secretOperations.listAllowances, listAllowances),
    handleCommand(secretOperations.allowValue, async ({ ledger, read }, request) =>
      allowValue(ledger, await read(), request),
    ),
    handleCommand(secretOperations.revokeAllowance, async ({ ledger, caller, read }, request) => {
      await read();
      await revokeAllowance(ledger, caller, request);
    }),
    handleQuery(
      secretOperations.followSecrets,
      (reader, query) => listEvents(reader, { ...query, type: SECRET_EVENT_TYPES }),
      { anyState: true },
    ),
  ],
};
