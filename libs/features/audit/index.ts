export { auditFeature } from './feature.js';
export { listEvents } from './list-events.js';
export { ambiguousRun, attributeEvent, MIN_RUN_PREFIX_LENGTH } from './run-filter.js';
export { verifyLog } from './verify-log.js';
