import { readFileSync } from 'node:fs';
import type { Ledger } from '../../test/support/index.js';
import { MB } from './benchmark.js';

/** The server's peak resident memory, as Linux reports it. */
export function peakMegabytes(ledger: Ledger): number {
  const status = readFileSync(`/proc/${ledger.process.pid}/status`, 'utf8');
  return (Number(/VmHWM:\s*(\d+) kB/.exec(status)![1]) * 1024) / MB;
}
