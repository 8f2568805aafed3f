import { LedgerError } from '#core';

/** Long work calls this between its steps, so that stopping does not wait for all of it. */
export function requireRunning(stopping: AbortSignal): void {
  if (!stopping.aborted) return;
  throw new LedgerError('unavailable', 'shutting_down', 'The server is shutting down.', {
    remedy: 'Try again.',
  });
}
