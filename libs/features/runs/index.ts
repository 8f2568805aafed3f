export { writeOnlyRules, type WriteOnlyValuesOf, type WriteOnlyRules } from './declared-rules.js';
export {
  isRunEvent,
  isRunTraffic,
  type RecordedPlan,
  type RunEvent,
  type Settlement,
} from './domain/events.js';
export { isFenced, isUnsettled, runStatus, type RunHead } from './domain/head.js';
export type { Clearance, StoredVerdict } from './domain/review-events.js';
export { decideSeal, requireAsPreviewed } from './domain/sealing.js';
export { runsFeature } from './feature.js';
export { findRecordedRun, lastApplyRun, listRuns, runSummary, unsettledRuns } from './list-runs.js';
export { withOrphansOfRun } from './orphan-removals.js';
export { isFromOtherBranch, planThatCounts, isApplying } from './proposals/branches.js';
export { keepRules, DeclaredSecrets } from './proposals/declared-secrets.js';
export { dependenciesOfRun, dependenciesThatCount, sourcesOfDependencies } from './proposals/dependencies.js';
export { redactorOfRunId, factsOfAll, recordSubjects, planSubjects } from './proposals/run-secrets.js';
export { PlanMarks, subjectOfValue, UNKNOWN, lastCalls } from './recorded-values.js';
export {
  hasOpenRun,
  lastPlannedRun,
  lastTappedRun,
  OF_RUN,
  openRuns,
  projectedRunHead,
  recoveredRuns,
  reviewedRuns,
  runWithPlan,
  noteFindings,
} from './run-rows.js';
export { runsOf, type LoadedRun } from './run-streams.js';
export { explainRunLock, ownRun, refuseRunToken, runTokenAuthenticator } from './run-tokens.js';
export { RunView } from './run-view.js';
export type { SensitiveAttributesLearned, SensitivePath } from './domain/schemas.js';
export { sensitivePathsIn } from './sensitive-paths.js';
export { schemasReactor } from './share-schemas.js';
export { modulesOfRun, providersOfRun } from './software.js';
export { otherUnrecoveredRuns, requireNoLostLock } from './unrecovered.js';
