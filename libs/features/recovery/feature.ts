import { handleCommand, handleQuery, type Feature } from '#bus';
import { doubtOperations, recoveryOperations } from '#contract';
import { findRecordedRun, OF_RUN, requireNoLostLock, runsOf, withOrphansOfRun } from '#features/runs';
import type { RunRules } from '#features/states';
import { readAdoption } from '#recording';
import { adoptObjects } from './doubts/adopt-objects.js';
import { listEvidence } from './doubts/evidence.js';
import { doubtEventsOfWrite } from './doubts/judge-version.js';
import { listDoubts } from './doubts/list-doubts.js';
import { repeatDoubts, settleDoubts } from './doubts/open-doubts.js';
import { requireNoUnseenDoubts } from './doubts/unseen-doubts.js';
import { previewRecovery } from './preview-recovery.js';
import { recoveriesProjection } from './projection.js';
import { recoverRun } from './recover-run.js';
import { listRecoveries, reportRecovery } from './recovery-report.js';

/** What runs and doubts add to locking and writing a state. */
export const RUN_RULES: Omit<RunRules, 'judgeWrite'> = {
  async admitRun(decision, runId) {
    const run = await runsOf(decision.ledger).load(runId);
    const ended = await requireNoLostLock(decision, run);
    await requireNoUnseenDoubts(decision, run);
    return ended;
  },
  annotate: withOrphansOfRun,
  accompany: doubtEventsOfWrite,
};

/** Saving what a killed run did, and the creates that stay in doubt. */
export const recoveryFeature: Feature = {
  projections: [recoveriesProjection],
  handlers: [
    handleQuery(
      recoveryOperations.previewRecovery,
      async (reader, { id }) => {
        const run = await findRecordedRun(reader, id);
        return reportRecovery(reader, await reader.inspect((ledger) => previewRecovery(ledger, run)));
      },
      OF_RUN,
    ),
    handleQuery(recoveryOperations.listRecoveries, listRecoveries, OF_RUN),
    handleCommand(recoveryOperations.recover, async ({ ledger, caller, read }, request) => {
      const reader = await read(OF_RUN);
      return reportRecovery(
        reader,
        await recoverRun(ledger, caller, await findRecordedRun(reader, request.id), request),
      );
    }),
    handleQuery(doubtOperations.listDoubts, listDoubts),
    handleQuery(doubtOperations.listDoubtEvidence, listEvidence, { fromStreams: true }),
    handleCommand(doubtOperations.settleDoubts, ({ ledger, caller }, settle) =>
      settleDoubts(ledger, settle.state, caller, settle),
    ),
    handleCommand(doubtOperations.repeatDoubts, ({ ledger, caller }, repeat) =>
      repeatDoubts(ledger, repeat.state, caller, repeat),
    ),
    handleCommand(doubtOperations.adoptObjects, ({ ledger, caller }, { state, file }) =>
      adoptObjects(ledger, state, caller, readAdoption(file)),
    ),
  ],
};
