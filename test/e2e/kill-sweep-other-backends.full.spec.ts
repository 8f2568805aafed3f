import { describeSweep } from '../support/kill-sweep/index.js';

/** Each engine then meets every victim once. */
const KILLS = Number(process.env.TFLEDGER_TEST_KILLS ?? 8);

for (const backend of ['s3 with lock files', 's3 with DynamoDB', 'pg', 'local'] as const)
  describeSweep(KILLS, backend);
