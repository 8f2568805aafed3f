import { accessOperations } from './access.js';
import { adminOperations } from './admin.js';
import { auditOperations } from './audit.js';
import { checkOperations } from './checks.js';
import type { RestOperation } from './declaring/operation.js';
import { doubtOperations } from './doubts.js';
import { driftOperations } from './drift.js';
import { editOperations } from './edits.js';
import { graphOperations } from './graph.js';
import { lockOperations } from './locks.js';
import { mirrorOperations } from './mirrors.js';
import { orphanOperations } from './orphans.js';
import { protectionOperations } from './protections.js';
import { queryOperations } from './query.js';
import { recordingOperations } from './recording.js';
import { recoveryOperations } from './recovery.js';
import { resourceOperations } from './resources.js';
import { reviewOperations } from './review.js';
import { runOperations } from './runs.js';
import { secretOperations } from './secrets.js';
import { sessionOperations } from './sessions.js';
import { stateOperations } from './states.js';
import { stepOperations } from './steps.js';
import { webhookOperations } from './webhooks.js';
import { workspaceOperations } from './workspaces.js';

/** Every operation of the REST API, by its heading in the OpenAPI document and its id there. */
export const REST_OPERATIONS: Readonly<Record<string, Readonly<Record<string, RestOperation>>>> = {
  states: stateOperations,
  mirrors: mirrorOperations,
  workspaces: workspaceOperations,
  resources: resourceOperations,
  query: queryOperations,
  checks: checkOperations,
  runs: runOperations,
  review: reviewOperations,
  protections: protectionOperations,
  recording: recordingOperations,
  recovery: recoveryOperations,
  doubts: doubtOperations,
  steps: stepOperations,
  graph: graphOperations,
  edits: editOperations,
  orphans: orphanOperations,
  locks: lockOperations,
  drift: driftOperations,
  secrets: secretOperations,
  audit: auditOperations,
  admin: adminOperations,
  access: accessOperations,
  sessions: sessionOperations,
  webhooks: webhookOperations,
};
