import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { nonRetryable, retryable } from './failure.js';
import { delayAfter } from './policy.js';
import { retry, type FailedAttempt } from './retry.js';

function recorded(options = {}) {
  const failures: FailedAttempt[] = [];
  return {
    failures,
    options: { backoffMs: 1, onFailure: (failed: FailedAttempt) => void failures.push(failed), ...options },
  };
}

describe('retry', () => {
  it('repeats a retryable failure until there is a value', async () => {
    const { failures, options } = recorded({ backoffMs: 2, random: () => 1 });
    const value = await retry(
      (attempt) => (attempt < 4 ? retryable(new Error('busy')) : { value: attempt }),
      options,
    );
    expect(value).toBe(4);
    expect(failures.map(({ delayMs }) => delayMs)).toEqual([2, 4, 8]);
  });

  it.each([
    ['non-retryable', 1, nonRetryable, {}],
    ['attempts', 3, retryable, { attempts: 3 }],
    ['attempts', 2, (error: Error) => retryable(error, { attempts: 2 }), { attempts: 9 }],
    ['timeout', 3, retryable, { timeoutMs: 25 }],
  ])('gives up (%s) after %i attempts with the last real error', async (gaveUp, count, fail, limits) => {
    let time = 0;
    const { failures, options } = recorded({ ...limits, now: () => time });
    const attempt = (number: number) => ((time += 10), fail(new Error(`error ${number}`)));
    await expect(retry(attempt, options)).rejects.toThrow(`error ${count}`);
    expect(failures).toHaveLength(count);
    expect(failures.at(-1)).toEqual({ attempt: count, failure: expect.anything(), gaveUp });
  });

  it('ends a wait when the signal aborts', async () => {
    const stop = new AbortController();
    const attempt = jest.fn(() => retryable(new Error('busy')));
    const hour = 3_600_000;
    const result = retry(attempt, {
      backoffMs: hour,
      maxBackoffMs: hour,
      timeoutMs: hour,
      signal: stop.signal,
    });
    setImmediate(() => stop.abort());
    await expect(result).rejects.toThrow('busy');
    expect(attempt).toHaveBeenCalledTimes(1);
  });

  it.each([
    ['retryable(undefined)', () => retryable(undefined as any)],
    ['nonRetryable(null)', () => nonRetryable(null as any)],
    ['a bare error', () => new Error('bare') as any],
    ['nothing', () => undefined as any],
  ])('reports %s as a bug, once', async (_name, outcome) => {
    const attempt = jest.fn(outcome);
    await expect(retry(attempt)).rejects.toMatchObject({ code: 'retry_bug' });
    expect(attempt).toHaveBeenCalledTimes(1);
  });

  it('never repeats an attempt that threw', async () => {
    const attempt = jest.fn(() => Promise.reject(new Error('thrown')));
    await expect(retry(attempt)).rejects.toThrow('thrown');
    expect(attempt).toHaveBeenCalledTimes(1);
  });

  it('waits between half and all of the backoff, within its cap and the timeout', () => {
    const policy = { attempts: 2000, backoffMs: 500, maxBackoffMs: 30_000, timeoutMs: 100_000 };
    const inputs = [
      fc.integer({ min: 1, max: 2000 }),
      fc.nat(99_999),
      fc.double({ min: 0, max: 1, noNaN: true }),
    ] as const;
    const property = fc.property(...inputs, (attempt, elapsed, random) => {
      const [full, left] = [Math.min(500 * 2 ** (attempt - 1), 30_000), 100_000 - elapsed];
      const delay = delayAfter(policy, attempt, elapsed, random);
      return delay >= Math.min(full / 2, left) && delay <= Math.min(full, left);
    });
    fc.assert(property, { seed: 1 });
  });

  it('compiles with the two factories, and with no other kind of failure', () => {
    const flags =
      '--ignoreConfig --noEmit --strict --skipLibCheck --target es2023 --module nodenext --types node';
    const args = [
      ...flags.split(' '),
      '--customConditions',
      'tfledger-source',
      'test/fixtures/retry-types.ts',
    ];
    // Each misuse in the file is marked @ts-expect-error, so tsc fails if it accepts one.
    expect(execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args]).toString()).toBe('');
  });
});
