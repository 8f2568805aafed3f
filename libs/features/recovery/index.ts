export { doubtEventsOfWrite } from './doubts/judge-version.js';
export { openDoubts } from './doubts/open-doubts.js';
export { UnseenDoubtsError } from './doubts/unseen-doubts.js';
export { recoveryFeature, RUN_RULES } from './feature.js';
export { settle, settleIfSaved } from './settle-run.js';
