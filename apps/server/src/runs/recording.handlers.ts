import type { BatchReceipt, RunSession, StartRun } from '#contract';
import type { Principal } from '#core';
import { appendRecords, startRun, storeArtifact } from '#ledger';
import { listUnrecoveredRuns, runWithPlan, type StateRequest } from '#projections';
import type { ArtifactKind } from '#recording';
import { defineCommand } from '../messages.js';

export const OpenRun = defineCommand(
  ({ ledger, models }, request: StateRequest, start: StartRun): Promise<RunSession> =>
    startRun(ledger, request.state, request.caller, start, {
      runWithPlan: (digest) => runWithPlan(models, digest),
      unrecoveredRuns: (state) => listUnrecoveredRuns(models, state),
    }),
);

export const AppendRecords = defineCommand(
  ({ ledger }, caller: Principal, id: string, batch: Buffer): Promise<BatchReceipt> =>
    appendRecords(ledger, caller, id, batch),
);

export const StoreArtifact = defineCommand(
  ({ ledger }, caller: Principal, id: string, kind: ArtifactKind, bytes: Buffer): Promise<void> =>
    storeArtifact(ledger, caller, id, kind, bytes),
);
