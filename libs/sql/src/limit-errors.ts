import { LedgerError } from '#core';
import type { SqlLimits } from './protocol.js';

const NARROW = 'Narrow it by type, state or time, or with --scope';

export function tooSlow({ seconds }: SqlLimits): LedgerError {
  return new LedgerError(
    'too-large',
    'query_time_limit',
    `The query ran past its time limit of ${seconds} s.`,
    {
      remedy: `${NARROW}, and see that each join has a condition. The server's TFLEDGER_QUERY_SECONDS sets the limit.`,
    },
  );
}

export function tooLong(minutes: number): LedgerError {
  const message = `Reading the states and sending the rows took more than the limit of ${minutes} minutes.`;
  return new LedgerError('too-large', 'query_time_limit', message, {
    remedy: `Try again, as what was read is kept for a while. Or else: ${NARROW}.`,
  });
}

export function tooLarge({ memoryMb }: SqlLimits): LedgerError {
  const message = `The query needed more than its memory limit of ${memoryMb} MB.`;
  return new LedgerError('too-large', 'query_memory_limit', message, {
    remedy: `${NARROW}, or sort and group fewer columns. The server's TFLEDGER_QUERY_MEMORY_MB sets the limit.`,
  });
}

export function tooManyRows({ rows }: SqlLimits): LedgerError {
  return new LedgerError(
    'too-large',
    'query_row_limit',
    `The result has more than the limit of ${rows} rows.`,
    {
      remedy: `${NARROW}, or add a LIMIT. The server's TFLEDGER_QUERY_ROWS sets the limit for queries.`,
    },
  );
}

export function rowTooLarge(limit: string): LedgerError {
  return new LedgerError('too-large', 'query_row_limit', `A row is larger than the limit of ${limit}.`, {
    remedy: 'Select only the attributes that you need.',
  });
}

export function tooBusy(concurrency: number): LedgerError {
  const message = `Other queries use all of the concurrency limit of ${concurrency}.`;
  return new LedgerError('rate-limited', 'query_concurrency_limit', message, {
    remedy: "Try again shortly. The server's TFLEDGER_QUERY_CONCURRENCY sets the limit for queries.",
  });
}
