import { SCENARIOS } from './scenarios/index.js';
import { describeAgainstPlain } from './suite.js';

describeAgainstPlain(['terraform-1.9.8', 'tofu-1.9.1'], SCENARIOS);
