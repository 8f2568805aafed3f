import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Environment } from '#local';

const userPaths = envPaths('tfledger', { suffix: '' });

/** Where a run keeps the records that the server has not acknowledged. */
export function spoolPath(runId: string, env: Environment): string {
  return resolve(env.TFLEDGER_SPOOL || join(userPaths.log, 'spool'), `${runId}.spool`);
}

export const SCHEMA_CACHE_DIRECTORY = join(userPaths.cache, 'schemas');
