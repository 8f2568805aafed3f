export { driftFeature } from './feature.js';
export { countRealDrift } from './findings.js';
export { driftOpenAt } from './list-drift.js';
export { creditDrift } from './outside-changes.js';
export { DRIFT_REACTOR, driftReactor } from './reactor.js';
