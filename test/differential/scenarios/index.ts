import { APPROVAL } from './approval.js';
import { INPUTS } from './inputs.js';
import { OUTPUT } from './output.js';

export const SCENARIOS = [...APPROVAL, ...OUTPUT, ...INPUTS];
