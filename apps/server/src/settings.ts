import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { isDuration, LedgerError, parseDurationMs } from '#core';
import type { Environment } from '#local';
import { DEFAULT_LIMITS, type Limits } from '#store';
import { LOG_LEVELS, type LogLevel } from './logger.js';

const MEGABYTE = 1024 * 1024;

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

/** The text of the file that a setting names. */
export function readSettingFile(env: Environment, name: string): string | undefined {
  const path = env[name]?.trim();
  if (!path) return undefined;
  try {
    return legacyHookDecode(readFileSync(path));
  } catch (error) {
    // The value is not quoted, as people put the key itself there.
    const { code } = error as NodeJS.ErrnoException;
    throw badSetting(
      `The file that ${name} names cannot be read (${code}).`,
      'Set it to the path of a file.',
    );
  }
}

function runLeaseMs(env: Environment): number {
  const text = env.TFLEDGER_RUN_LEASE?.trim();
  if (!text) return DEFAULT_LIMITS.runLeaseMs;
  const leaseMs = isDuration(text) ? parseDurationMs(text) : 0;
  if (leaseMs >= 1000 && leaseMs <= 3_600_000) return leaseMs;
  throw badSetting(`TFLEDGER_RUN_LEASE is "${text}".`, 'Set it to a duration from 1s to 1h, such as 30s.');
}

export function readLimits(env: Environment): Limits {
  const { maxStateBytes, maxDepth, maxNameLength, query } = DEFAULT_LIMITS;
  return {
    maxStateBytes: wholeNumber(env, 'TFLEDGER_MAX_STATE_MB', maxStateBytes / MEGABYTE, 2000) * MEGABYTE,
    maxDepth: wholeNumber(env, 'TFLEDGER_MAX_DEPTH', maxDepth, 1000),
    maxNameLength: wholeNumber(env, 'TFLEDGER_MAX_NAME_LENGTH', maxNameLength, 1000),
    runLeaseMs: runLeaseMs(env),
    query: {
      seconds: wholeNumber(env, 'TFLEDGER_QUERY_SECONDS', query.seconds, 600),
      memoryMb: wholeNumber(env, 'TFLEDGER_QUERY_MEMORY_MB', query.memoryMb, 1_000_000),
      rows: wholeNumber(env, 'TFLEDGER_QUERY_ROWS', query.rows, 1_000_000_000),
      concurrency: wholeNumber(env, 'TFLEDGER_QUERY_CONCURRENCY', query.concurrency, 64),
    },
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
