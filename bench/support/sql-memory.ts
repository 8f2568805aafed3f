import { readFileSync } from 'node:fs';
import { hasCode } from '#core';
import type { Ledger } from '../../test/support/index.js';
import { descendantsOf } from '../../test/support/process-tree.js';
import { MB } from './benchmark.js';

const SAMPLE_EVERY_MS = 100;

function peakKilobytesIfSql(pid: number): number {
  try {
    if (!readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('sql-process')) return 0;
    return Number(/VmHWM:\s*(\d+) kB/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return 0;
    throw error;
  }
}

/** The highest sum of the peaks of the server's SQL processes. One may end during the work, so they are sampled. */
export async function sqlPeakMegabytes(ledger: Ledger, work: () => Promise<void>): Promise<number> {
  let peak = 0;
  const sample = (): void => {
    const peaks = descendantsOf(ledger.process.pid).map(({ pid }) => peakKilobytesIfSql(pid));
    peak = Math.max(
      peak,
      peaks.reduce((sum, one) => sum + one, 0),
    );
  };
  const timer = setInterval(sample, SAMPLE_EVERY_MS);
  await work().finally(() => clearInterval(timer));
  sample();
  if (peak === 0) throw new Error('The server had no SQL process');
  return (peak * 1024) / MB;
}
