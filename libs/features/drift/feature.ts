import { handleQuery, type Feature } from '#bus';
import { driftOperations } from '#contract';
import { listEvents } from '#features/audit';
import { DRIFT_EVENT_TYPES, driftFormat } from './domain/events.js';
import { listDrift } from './list-drift.js';
import { driftProjection } from './projection.js';
import { DRIFT_REACTOR } from './reactor.js';

/** Changes that were made outside the engine. */
export const driftFeature: Feature = {
  formats: [driftFormat],
  projections: [driftProjection],
  handlers: [
    handleQuery(driftOperations.listDrift, listDrift, { waitsFor: [DRIFT_REACTOR] }),
    handleQuery(
      driftOperations.followDrift,
      (reader, query) => listEvents(reader, { ...query, type: DRIFT_EVENT_TYPES }),
      { anyState: true },
    ),
  ],
};
