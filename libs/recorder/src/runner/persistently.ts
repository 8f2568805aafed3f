import { setTimeout as sleep } from 'node:timers/promises';
import { parseDurationMs } from '#core';
import { isTransient } from '../tap/recording/write-ahead-log.js';
import type { RunSettings } from './settings.js';

const RETRY_PAUSE_MS = 1000;

/** How long a run waits for a ledger that has gone away. */
export function outageLimitMs({ env }: RunSettings): number {
  return parseDurationMs(env.TFLEDGER_RETRY_FOR || '1m');
}

/** Repeats a request to the ledger through an outage. */
export async function persistently<T>(settings: RunSettings, request: () => Promise<T>): Promise<T> {
  const { clock, stop } = settings;
  const deadline = clock().getTime() + outageLimitMs(settings);
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!isTransient(error) || clock().getTime() >= deadline) throw error;
    }
    await sleep(RETRY_PAUSE_MS, undefined, { signal: stop });
  }
}
