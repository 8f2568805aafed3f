import { SCENARIOS } from './scenarios/index.js';
import { describeAgainstPlain } from './suite.js';

describeAgainstPlain(['terraform'], SCENARIOS);
