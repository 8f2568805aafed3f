export { defaultStateOf } from './domain/workspace.js';
export { workspacesFeature } from './feature.js';
export { lastingConflict, lockRequestOf, tokenPrintOf } from './locks.js';
export { cloudOperations } from './operations.js';
