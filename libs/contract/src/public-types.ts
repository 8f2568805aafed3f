// Every type that the API speaks of. The package exports them, and the OpenAPI document describes them.
export type { Role } from '#core';
// These three files import nothing of Node, so a browser's compiler can read them.
export type * from '../../recording/src/records.js';
export type * from '../../terraform/src/graph/model.js';
export type * from '../../terraform/src/values/value-path.js';
export type * from './access.js';
export type * from './admin.js';
export type * from './adoption.js';
export type * from './audit.js';
export type * from './checks.js';
export type * from './common.js';
export type * from './doubts.js';
export type * from './drift.js';
export type * from './edits.js';
export type * from './graph.js';
export type * from './locks.js';
export type * from './mirrors.js';
export type * from './orphans.js';
export type * from './query-results.js';
export type * from './query.js';
export type * from './recording.js';
export type * from './recovery.js';
export type * from './resources.js';
export type * from './runs.js';
export type * from './secrets.js';
export type * from './states.js';
export type * from './steps.js';
export type * from './webhooks.js';
