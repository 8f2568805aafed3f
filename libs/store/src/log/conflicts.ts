import { hasCode, LedgerError } from '#core';

/** Runs `attempt` again while another writer appends to the stream first. Fails with `store_busy` in the end. */
export async function retryingConflicts<Result>(
  stream: string,
  maxAttempts: number,
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (let attempts = 0; attempts < maxAttempts; attempts++) {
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
