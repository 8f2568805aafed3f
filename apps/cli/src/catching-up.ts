import { hasCode, retry, retryable } from '#core';

/** The server waits a minute before each refusal, so this many tries take half an hour. */
const PATIENCE = { attempts: 30, backoffMs: 0, timeoutMs: 3_600_000 };

/** Repeats a request that the server refuses only because its read models are behind. */
export function whileCatchingUp<Result>(request: () => Promise<Result>, onWait: () => void): Promise<Result> {
  return retry<Result>(async () => {
    try {
      return { value: await request() };
    } catch (error) {
      if (!hasCode(error, 'read_models_behind')) throw error;
      onWait();
      return retryable(error as Error);
    }
  }, PATIENCE);
}
