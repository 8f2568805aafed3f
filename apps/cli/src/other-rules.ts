import { readFile } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { RunAttempt } from '#contract';
import { LedgerError, limitReached, messageOf } from '#core';
import { classify, parseRules, type RetryRule } from '#recorder';

/**
 * What other rules would have done after a failure. `retry`: another attempt follows in the recording.
 * `retry-unrecorded`: none does, so its answer is not known. `not-reached`: they would have stopped earlier.
 */
export type Decision = 'retry' | 'retry-unrecorded' | 'stop' | 'not-reached';

export interface Reclassified extends RunAttempt {
  readonly otherRules: {
    readonly retryable: boolean;
    readonly rule?: string;
    readonly decision: Decision;
    /** Why they would have stopped. */
    readonly reason?: 'rule' | 'no-rule' | 'object-exists' | 'attempts' | 'timeout';
  };
}

export async function readRetryRules(path: string): Promise<readonly RetryRule[]> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new LedgerError('invalid', 'bad_rules', `The rules cannot be read: ${messageOf(error)}`);
  });
  return parseRules(legacyHookDecode(bytes), path).retry;
}

export function reclassify(rules: readonly RetryRule[], attempts: readonly RunAttempt[]): Reclassified[] {
  const failures = attempts.filter(({ outcome }) => outcome === 'failed');
  if (failures.some(({ withheld }) => withheld)) {
    throw new LedgerError(
      'conflict',
      'diagnostics_withheld',
      'The run saved no plan to say which values are secret, so its errors are withheld.',
      {
        remedy: 'Add --reveal.',
      },
    );
  }
  const stopped = new Set<number>();
  return failures.map((failure) => {
    const verdict = classify(rules, { ...failure, type: failure.resourceType });
    const reason = verdict.retryable
      ? limitReached(verdict.policy, failure.attempt, failure.elapsedMs)
      : verdict.reason;
    const wasRepeated = attempts.some(
      ({ call, attempt }) => call === failure.call && attempt > failure.attempt,
    );
    const retry = wasRepeated ? 'retry' : 'retry-unrecorded';
    const decision = stopped.has(failure.call) ? 'not-reached' : reason ? 'stop' : retry;
    if (reason) stopped.add(failure.call);
    return { ...failure, otherRules: { retryable: verdict.retryable, rule: verdict.rule, decision, reason } };
  });
}
