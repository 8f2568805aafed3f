export { killAndRecover } from './kill.js';
export { killPoints, sweepPoints, type KillPoint } from './points.js';
export { siteFor } from './site.js';
export { isRefused, MUTATIONS } from './stack.js';
export * from './sweep.js';
