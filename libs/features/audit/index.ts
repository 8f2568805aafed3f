export { auditFeature } from './feature.js';
export { listEvents } from './list-events.js';
export { verifyLog } from './verify-log.js';
