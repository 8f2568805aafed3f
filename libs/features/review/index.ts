export { flagsOfCopy } from './copies.js';
export { reviewFeature } from './feature.js';
export { covering } from './domain/protections.js';
export { guardingProtectedStates, judgeWrite } from './guards.js';
export { loadProtections } from './protections.js';
