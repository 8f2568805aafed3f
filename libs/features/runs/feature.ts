import { handleCommand, handleQuery, type Feature } from '#bus';
import { recordingOperations, recoveryOperations, runOperations, stepOperations } from '#contract';
import type { ReadModels } from '#store';
import { appendRecords, uploadSpool, type OnFinished } from './append-records.js';
import { showAppliedConfiguration } from './applied-configuration.js';
import { readArtifact, readRecording, storeArtifact } from './artifacts.js';
import { listAttempts } from './attempts.js';
import { listCalls } from './calls.js';
import { runFormat } from './domain/format.js';
import { schemasFormat } from './domain/schemas.js';
import { effectsProjection } from './effects-projection.js';
import { findRecordedRun, listRuns, listRunsInScope, listUnrecoveredRuns } from './list-runs.js';
import { listChanges, listOutputChanges } from './planned-changes.js';
import { runsProjection } from './projection.js';
import { branchesProjection, isKnownToBeFromOtherBranch } from './proposals/branches.js';
import { dependenciesProjection } from './proposals/dependencies.js';
import { showRun } from './run-detail.js';
import { OF_RUN } from './run-rows.js';
import type { LoadedRun } from './run-streams.js';
import { startRun } from './start-run.js';
import { listStepObjects, listSteps } from './steps.js';
import { listTasks } from './tasks.js';

/** Recording runs, and reading what they did. Recovery and checks build on runs, so their part in one is passed in. */
export function runsFeature(
  onFinished: OnFinished,
  refusingChecks: (models: ReadModels, run: LoadedRun) => Promise<readonly string[]>,
): Feature {
  return {
    formats: [runFormat, schemasFormat],
    projections: [runsProjection, effectsProjection, branchesProjection, dependenciesProjection],
    handlers: [
      handleCommand(recordingOperations.startRun, ({ ledger, caller, read }, start) =>
        startRun(ledger, start.state, caller, start, () => read({ anyState: true })),
      ),
      handleCommand(recordingOperations.appendRecords, ({ ledger, models, caller }, { id, file }) =>
        appendRecords(
          ledger,
          caller,
          id,
          file,
          onFinished,
          (run) => isKnownToBeFromOtherBranch(models, run),
          (run) => refusingChecks(models, run),
        ),
      ),
      handleCommand(recordingOperations.storeArtifact, ({ ledger, caller }, { id, kind, file }) =>
        storeArtifact(ledger, caller, id, kind, file),
      ),
      handleCommand(recoveryOperations.uploadSpool, async ({ ledger, caller, read }, { id, file }) =>
        uploadSpool(ledger, caller, await findRecordedRun(await read(OF_RUN), id), file, onFinished),
      ),
      handleQuery(
        recoveryOperations.listUnrecoveredRuns,
        (reader) => ({ items: listUnrecoveredRuns(reader), nextCursor: null }),
        { anyState: true },
      ),
      handleQuery(recordingOperations.showAppliedConfiguration, showAppliedConfiguration, OF_RUN),
      handleQuery(runOperations.listRuns, listRuns),
      handleQuery(runOperations.listRunsInScope, listRunsInScope),
      handleQuery(runOperations.showRun, showRun, OF_RUN),
      handleQuery(runOperations.listRunChanges, listChanges, OF_RUN),
      handleQuery(runOperations.listRunOutputs, listOutputChanges, OF_RUN),
      handleQuery(runOperations.listCalls, listCalls, OF_RUN),
      handleQuery(
        runOperations.followCalls,
        (reader, query) => listCalls(reader, { ...query, byChange: true }),
        OF_RUN,
      ),
      handleQuery(runOperations.readArtifact, readArtifact, OF_RUN),
      handleQuery(stepOperations.listSteps, listSteps, OF_RUN),
      handleQuery(stepOperations.listStepObjects, listStepObjects, OF_RUN),
      handleQuery(stepOperations.listTasks, listTasks, OF_RUN),
      handleQuery(stepOperations.listAttempts, listAttempts, OF_RUN),
      handleQuery(stepOperations.followAttempts, listAttempts, OF_RUN),
      handleQuery(stepOperations.readRecording, readRecording, OF_RUN),
    ],
  };
}
