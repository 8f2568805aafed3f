export { UnseenDoubtsError } from './doubts/unseen-doubts.js';
export { recoveryFeature, RUN_RULES } from './feature.js';
export { settleIfSaved } from './settle-run.js';
