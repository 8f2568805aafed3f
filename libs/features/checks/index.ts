export { isViolationEvent } from './domain/violations.js';
export { checksFeature } from './feature.js';
export { refusingChecks } from './plans/check-plan.js';
export { checksReactor } from './reactor.js';
