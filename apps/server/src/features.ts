import type { Feature, Handler } from '#bus';
import type { StreamFormat } from '#core';
import { accessFeature, providerHandlers, type IdentityProvider } from '#features/access';
import { auditFeature } from '#features/audit';
import { checksFeature, checksReactor, refusingChecks } from '#features/checks';
import { creditDrift, DRIFT_REACTOR, driftFeature, driftReactor } from '#features/drift';
import { graphFeature } from '#features/graph';
import { historyFeature } from '#features/history';
import { mirrorFeature } from '#features/mirror';
import { overviewFeature } from '#features/overview';
import { queryFeature, shownTexts } from '#features/query';
import { recoveryFeature, RUN_RULES, settleIfSaved } from '#features/recovery';
import { guardingProtectedStates, judgeWrite, reviewFeature } from '#features/review';
import { runsFeature, schemasReactor } from '#features/runs';
import { secretsFeature, secretsReactor } from '#features/secrets';
import { followingStates, statesFeature, type StateProjection } from '#features/states';
import { webhooksFeature, webhooksReactor } from '#features/webhooks';
import { workspacesFeature } from '#features/workspaces';
import type { Projection, Reactor, ReadModels } from '#store';

/** Each builds only on those before it. Events reach their projections in this order. */
const FEATURES: readonly Feature<StateProjection>[] = [
  accessFeature,
  statesFeature({ ...RUN_RULES, judgeWrite }),
  historyFeature({ credit: creditDrift, waitsFor: [DRIFT_REACTOR], shownTexts }),
  auditFeature,
  runsFeature(settleIfSaved, refusingChecks),
  recoveryFeature,
  workspacesFeature,
  reviewFeature,
  mirrorFeature,
  graphFeature,
  driftFeature,
  secretsFeature,
  queryFeature,
  checksFeature,
  webhooksFeature,
  overviewFeature,
];

export const FORMATS: StreamFormat[] = FEATURES.flatMap(({ formats = [] }) => formats);
export const PROJECTIONS: Projection[] = followingStates(
  FEATURES.flatMap(({ projections = [] }) => projections),
);

export function handlersWith(provider: IdentityProvider | undefined): Handler[] {
  return [
    ...guardingProtectedStates(FEATURES.flatMap(({ handlers }) => handlers)),
    ...providerHandlers(provider),
  ];
}

/** Those of a server at which nobody signs in. */
export const HANDLERS: Handler[] = handlersWith(undefined);

export function reactorsOf(models: ReadModels, { sendsWebhooks = true } = {}): Reactor[] {
  return [
    schemasReactor(models),
    driftReactor(models),
    secretsReactor(models),
    checksReactor(models),
    ...(sendsWebhooks ? [webhooksReactor(models.ledger)] : []),
  ];
}
