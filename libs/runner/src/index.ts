export * from './apply-plan.js';
export * from './commands.js';
export { EngineArguments } from './engine/arguments.js';
export * from './engine/engine.js';
export type { Job } from './job.js';
export * from './make-plan.js';
export { spoolPath } from './paths.js';
export * from './settings.js';
export * from './with-job.js';
