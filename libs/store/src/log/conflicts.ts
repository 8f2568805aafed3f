import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, LedgerError } from '#core';

/** EventStoreDB refuses a revision before the write that took it can be read, so only the first retry is at once. */
const FIRST_PAUSE_MS = 10;
const MAX_PAUSE_MS = 250;

/** Runs `attempt` again while another writer appends to the stream first. Fails with `store_busy` in the end. */
export async function retryingConflicts<Result>(
  stream: string,
  maxAttempts: number,
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (let attempts = 0; attempts < maxAttempts; attempts++) {
    if (attempts > 1) await sleep(Math.min(FIRST_PAUSE_MS * 2 ** (attempts - 2), MAX_PAUSE_MS));
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, 'wrong_revision')) throw error;
    }
  }
  throw new LedgerError('unavailable', 'store_busy', `Too many servers are writing ${stream} at once.`, {
    remedy: 'Try again.',
  });
}
