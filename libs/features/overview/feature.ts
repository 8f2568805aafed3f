import { handleQuery, type Feature } from '#bus';
import { stateOperations } from '#contract';
import { DRIFT_REACTOR } from '#features/drift';
import { SECRETS_REACTOR } from '#features/secrets';
import { overview } from './overview.js';

/** What needs attention in each state. It owns nothing, and asks the other features. */
export const overviewFeature: Feature = {
  handlers: [handleQuery(stateOperations.overview, overview, { waitsFor: [DRIFT_REACTOR, SECRETS_REACTOR] })],
};
