import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 20;

/** Polls until `check` gives something truthy, and returns it. An error from `check` ends the wait. */
export async function waitFor<T>(
  what: string,
  check: () => T | Promise<T>,
  timeoutMs = 120_000,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(POLL_MS);
  }
  throw new Error(`Gave up waiting for ${what} after ${timeoutMs} ms`);
}
