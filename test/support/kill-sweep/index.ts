export { killAndRecover } from './kill.js';
export { killPoints, sweepPoints, type KillPoint } from './points.js';
