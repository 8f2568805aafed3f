import { setImmediate } from 'node:timers/promises';

/** Waits for the promise, but no longer than `ms` or than the signal allows. Resolves with whether it settled. */
export function within(promise: Promise<unknown>, ms: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (settled: boolean): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve(settled);
    };
    const giveUp = (): void => end(false);
    const timer = setTimeout(giveUp, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', giveUp);
    const done = (): void => end(true);
    promise.then(done, done);
  });
}

/**
 * Lets the event loop poll once more. The engine prints a line before it makes the call that the line
 * announces, so after this the line has been read, although it came through another pipe.
 */
export async function ioTurn(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
