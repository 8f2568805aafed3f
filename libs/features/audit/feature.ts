import { handleCommand, handleQuery, type Feature } from '#bus';
import { auditOperations, type VerifyQuery, type VerifyReport } from '#contract';
import type { StateProjection } from '#features/states';
import { parseCheckpoint, type Ledger } from '#store';
import { listEvents } from './list-events.js';
import { statesWithLostKeys } from './lost-keys.js';
import { logProjection } from './projection.js';
import { rebuild } from './rebuild.js';
import { verifyLog } from './verify-log.js';

async function verify(ledger: Ledger, { checkpoint }: VerifyQuery): Promise<VerifyReport> {
  const earlier = checkpoint === undefined ? undefined : parseCheckpoint(checkpoint);
  const report = await verifyLog(ledger.store, ledger.keyring.chainKey, earlier);
  if (!report.ok) return report;
  const faults = await statesWithLostKeys(ledger);
  return { ...report, ok: faults.length === 0, faults };
}

/** The log as people read it, and the proof that it is whole. */
export const auditFeature: Feature<StateProjection> = {
  projections: [logProjection],
  handlers: [
    handleQuery(auditOperations.listEvents, listEvents),
    handleQuery(auditOperations.followEvents, listEvents),
    handleQuery(
      auditOperations.verify,
      (reader, query) => reader.inspect((ledger) => verify(ledger, query)),
      { fromStreams: true },
    ),
    handleCommand(auditOperations.rebuild, rebuild),
  ],
};
