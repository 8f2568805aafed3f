import { ENGINES } from '../support/index.js';
import { SCENARIOS } from './scenarios/index.js';
import { describeAgainstPlain } from './suite.js';

for (const backend of ['s3 with lock files', 's3 with DynamoDB', 'pg', 'local'] as const)
  describeAgainstPlain(ENGINES, SCENARIOS, backend);
