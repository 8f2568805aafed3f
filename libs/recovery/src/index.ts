export * from './fold.js';
export type { Conflict } from './merge.js';
export { mutationsIn, type Mutation } from './mutations.js';
export * from './plan-file.js';
export * from './planned-run.js';
export * from './recover.js';
export * from './spool.js';
export { idOf, sameAttributes, StateDraft } from './state-draft.js';
export * from './unrecovered-run.js';
