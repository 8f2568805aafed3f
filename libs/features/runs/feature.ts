import { handleCommand, handleQuery, type Feature } from '#bus';
import { recordingOperations, recoveryOperations, runOperations, stepOperations } from '#contract';
import { appendRecords, uploadSpool, type OnFinished } from './append-records.js';
import { readArtifact, readRecording, storeArtifact } from './artifacts.js';
import { listAttempts } from './attempts.js';
import { listCalls } from './calls.js';
import { runFormat } from './domain/format.js';
import { effectsProjection } from './effects-projection.js';
import { findRecordedRun, listRuns, listUnrecoveredRuns } from './list-runs.js';
import { listChanges, listOutputChanges } from './planned-changes.js';
import { runsProjection } from './projection.js';
import { branchesProjection } from './proposals/branches.js';
import { showRun } from './run-detail.js';
import { startRun } from './start-run.js';
import { listStepObjects, listSteps } from './steps.js';
import { listTasks } from './tasks.js';

/** Recording runs, and reading what they did. Recovery builds on runs, so what follows a run's end is passed in. */
export function runsFeature(onFinished: OnFinished): Feature {
  return {
    formats: [runFormat],
    projections: [runsProjection, effectsProjection, branchesProjection],
    handlers: [
      handleCommand(recordingOperations.startRun, ({ ledger, caller, read }, start) =>
        startRun(ledger, start.state, caller, start, () => read({ anyState: true })),
      ),
      handleCommand(recordingOperations.appendRecords, ({ ledger, caller }, { id, file }) =>
        appendRecords(ledger, caller, id, file, onFinished),
      ),
      handleCommand(recordingOperations.storeArtifact, ({ ledger, caller }, { id, kind, file }) =>
        storeArtifact(ledger, caller, id, kind, file),
      ),
      handleCommand(recoveryOperations.uploadSpool, async ({ ledger, caller, read }, { id, file }) =>
        uploadSpool(ledger, caller, await findRecordedRun(await read(), id), file, onFinished),
      ),
      handleQuery(
        recoveryOperations.listUnrecoveredRuns,
        (reader) => ({ items: listUnrecoveredRuns(reader), nextCursor: null }),
        { anyState: true },
      ),
      handleQuery(runOperations.listRuns, listRuns),
      handleQuery(runOperations.showRun, showRun),
      handleQuery(runOperations.listRunChanges, listChanges),
      handleQuery(runOperations.listRunOutputs, listOutputChanges),
      handleQuery(runOperations.listCalls, listCalls),
      handleQuery(runOperations.followCalls, (reader, query) =>
        listCalls(reader, { ...query, byChange: true }),
      ),
      handleQuery(runOperations.readArtifact, readArtifact),
      handleQuery(stepOperations.listSteps, listSteps),
      handleQuery(stepOperations.listStepObjects, listStepObjects),
      handleQuery(stepOperations.listTasks, listTasks),
      handleQuery(stepOperations.listAttempts, listAttempts),
      handleQuery(stepOperations.followAttempts, listAttempts),
      handleQuery(stepOperations.readRecording, readRecording),
    ],
  };
}
