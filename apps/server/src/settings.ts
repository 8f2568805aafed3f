import { randomBytes } from 'node:crypto';
import { isDuration, LedgerError, parseDurationMs } from '#core';
import { DEFAULT_LIMITS, newToken, type Limits } from '#ledger';
import { adminTokenPath, createSecretFile, masterKeyPath, readSecretFile, type Environment } from '#local';
import { KEY_BYTES, type MasterKeySource } from '#payloads';
import { LOG_LEVELS, type LogLevel } from './logger.js';

const MEGABYTE = 1024 * 1024;
const MIN_ADMIN_TOKEN_LENGTH = 16;

export function badSetting(message: string, remedy: string): LedgerError {
  return new LedgerError('invalid', 'bad_setting', message, { remedy });
}

export function wholeNumber(env: Environment, name: string, fallback: number, max: number): number {
  const text = env[name]?.trim();
  if (!text) return fallback;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
  throw badSetting(
    `${name} is "${text}".`,
    `Set it to a whole number from 1 to ${max}, or unset it for ${fallback}.`,
  );
}

function runLeaseMs(env: Environment): number {
  const text = env.TFLEDGER_RUN_LEASE?.trim();
  if (!text) return DEFAULT_LIMITS.runLeaseMs;
  const leaseMs = isDuration(text) ? parseDurationMs(text) : 0;
  if (leaseMs >= 1000 && leaseMs <= 3_600_000) return leaseMs;
  throw badSetting(`TFLEDGER_RUN_LEASE is "${text}".`, 'Set it to a duration from 1s to 1h, such as 30s.');
}

export function readLimits(env: Environment): Limits {
  const { maxStateBytes, maxDepth, maxNameLength } = DEFAULT_LIMITS;
  return {
    maxStateBytes: wholeNumber(env, 'TFLEDGER_MAX_STATE_MB', maxStateBytes / MEGABYTE, 2000) * MEGABYTE,
    maxDepth: wholeNumber(env, 'TFLEDGER_MAX_DEPTH', maxDepth, 1000),
    maxNameLength: wholeNumber(env, 'TFLEDGER_MAX_NAME_LENGTH', maxNameLength, 1000),
    runLeaseMs: runLeaseMs(env),
  };
}

export function readUploadBudget(env: Environment): number {
  return wholeNumber(env, 'TFLEDGER_UPLOAD_BUDGET_MB', 256, 1_000_000) * MEGABYTE;
}

export function readLogLevel(env: Environment): LogLevel {
  const text = env.TFLEDGER_LOG_LEVEL?.trim().toLowerCase() || 'info';
  const level = LOG_LEVELS.find((known) => known === text);
  if (level) return level;
  throw badSetting(`TFLEDGER_LOG_LEVEL is "${text}".`, `Set it to one of ${LOG_LEVELS.join(', ')}.`);
}

export function parseMasterKey(text: string, source: string): Buffer {
  const key = Buffer.from(text, 'base64');
  if (key.length === KEY_BYTES && /^[\w+/-]+=*$/.test(text)) return key;
  throw badSetting(
    `The master key in ${source} is not ${KEY_BYTES} bytes in base64.`,
    `Copy the key again or, for a new store, make one with: openssl rand -base64 ${KEY_BYTES}`,
  );
}

export function masterKeySource(env: Environment): MasterKeySource {
  return (store) => {
    const given = env.TFLEDGER_MASTER_KEY?.trim();
    if (given) return parseMasterKey(given, 'TFLEDGER_MASTER_KEY');
    const path = masterKeyPath();
    const saved = readSecretFile(path);
    if (saved !== undefined) return parseMasterKey(saved, path);
    if (store === 'new')
      return parseMasterKey(createSecretFile(path, randomBytes(KEY_BYTES).toString('base64')), path);
    throw new LedgerError(
      'internal',
      'missing_master_key',
      'The store is encrypted, and its master key is missing.',
      {
        remedy: `Set TFLEDGER_MASTER_KEY, or put the key back in ${path}. A new key would not open the store.`,
      },
    );
  };
}

export function readNewMasterKey(env: Environment): Buffer | undefined {
  const given = env.TFLEDGER_NEW_MASTER_KEY?.trim();
  return given ? parseMasterKey(given, 'TFLEDGER_NEW_MASTER_KEY') : undefined;
}

export function readAdminToken(env: Environment): string {
  const path = adminTokenPath();
  const token =
    env.TFLEDGER_ADMIN_TOKEN?.trim() || (readSecretFile(path) ?? createSecretFile(path, newToken()));
  if (token.length > 0) return token;
  throw badSetting(`${path} is empty.`, 'Remove it to get a new admin token.');
}

export function isWeakToken(token: string): boolean {
  return token.length < MIN_ADMIN_TOKEN_LENGTH;
}
