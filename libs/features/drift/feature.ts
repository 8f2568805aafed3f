import { handleCommand, handleQuery, type Feature } from '#bus';
import { driftOperations } from '#contract';
import { listEvents } from '#features/audit';
import { acceptDrift } from './accept.js';
import { DRIFT_EVENT_TYPES, driftFormat } from './domain/events.js';
import { listDrift, listDriftInScope } from './list-drift.js';
import { listSeen } from './list-seen.js';
import { driftProjection } from './projection.js';
import { DRIFT_REACTOR } from './reactor.js';
import { unseenProjection } from './unseen-projection.js';

const AFTER_REACTOR = { waitsFor: [DRIFT_REACTOR] };

/** Changes that were made outside the engine. */
export const driftFeature: Feature = {
  formats: [driftFormat],
  projections: [driftProjection, unseenProjection],
  handlers: [
    handleQuery(driftOperations.listDrift, listDrift, AFTER_REACTOR),
    handleQuery(driftOperations.listDriftInScope, listDriftInScope, { ...AFTER_REACTOR, opensOthers: true }),
    handleQuery(driftOperations.listSeen, listSeen, AFTER_REACTOR),
    handleCommand(driftOperations.acceptDrift, async ({ ledger, read }, request) => ({
      findings: await acceptDrift(ledger, await read(AFTER_REACTOR), request, read),
    })),
    handleQuery(
      driftOperations.followDrift,
      (reader, query) => listEvents(reader, { ...query, type: DRIFT_EVENT_TYPES }),
      { anyState: true },
    ),
  ],
};
