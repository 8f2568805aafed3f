import { SCENARIOS } from './scenarios/index.js';
import { describeAgainstPlain } from './suite.js';

describeAgainstPlain(['tofu'], SCENARIOS);
