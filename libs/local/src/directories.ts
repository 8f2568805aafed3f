import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

export type Environment = Readonly<Record<string, string | undefined>>;

const USER_DIRECTORIES = envPaths('tfledger', { suffix: '' });

export function dataDirectory(env: Environment): string {
  return resolve(env.TFLEDGER_DATA || USER_DIRECTORIES.data);
}

/** Holds the master key and the admin token, apart from the data, so that a copy of the data reveals nothing. */
export function configDirectory(): string {
  return USER_DIRECTORIES.config;
}

export function hasLocalLedger(env: Environment): boolean {
  return existsSync(join(dataDirectory(env), 'ledger.sqlite'));
}
