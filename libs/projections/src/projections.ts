import { driftProjection } from './drift/projection.js';
import type { Projection } from './engine/projection.js';
import { linksProjection } from './graph/links.js';
import { replacementsProjection } from './graph/planned-effects.js';
import { logProjection } from './log/projection.js';
import { objectsProjection } from './objects/projection.js';
import { orphansProjection } from './orphans/projection.js';
import { purgeProjection } from './purge/projection.js';
import { secretsProjection } from './redaction/projection.js';
import { runsProjection } from './runs/projection.js';
import { runSecretsProjection } from './runs/secrets.js';
import { secretHistoryProjection } from './secrets/projection.js';
import { statesProjection } from './states/projection.js';
import { deliveriesProjection } from './webhooks/deliveries.js';

/** Each event reaches them in this order. */
export const PROJECTIONS: readonly Projection[] = [
  statesProjection,
  objectsProjection,
  secretsProjection,
  runsProjection,
  runSecretsProjection,
  linksProjection,
  replacementsProjection,
  orphansProjection,
  driftProjection,
  secretHistoryProjection,
  logProjection,
  purgeProjection,
  deliveriesProjection,
];
