import type { RetryPolicy } from '#core';
import { isMutation, selection, type CallOperation, type Diagnostic, type RuleSubject } from '#recording';
import { builtInRules } from './built-in.js';
import type { RetryRule } from './rules.js';

/** One attempt that a provider answered with an error. */
export interface CallFailure extends RuleSubject {
  readonly operation: CallOperation;
  readonly diagnostics: readonly Diagnostic[];
  /** Whether the answer held an object as well. */
  readonly returnedObject: boolean;
}

export type Classification =
  | { readonly retryable: true; readonly rule: string; readonly policy: RetryPolicy }
  | {
      readonly retryable: false;
      readonly rule?: string;
      readonly reason: 'rule' | 'no-rule' | 'object-exists';
    };

function applies(rule: RetryRule, failure: CallFailure): boolean {
  if (!rule.operations.includes(failure.operation)) return false;
  const selected = selection(rule, failure);
  // Where the address is unknown, take the safe side: a read is retried and a mutation is not.
  const isSafeSide = rule.retryable !== isMutation(failure.operation);
  if (selected === 'no' || (selected === 'maybe' && !isSafeSide)) return false;
  return failure.diagnostics.some(
    ({ severity, summary, detail }) =>
      severity === 'error' && rule.match.matcher(detail ? `${summary}: ${detail}` : summary).find(),
  );
}

/** The first rule that matches decides. The built-in ones come last. */
export function classify(rules: readonly RetryRule[], failure: CallFailure): Classification {
  const rule = [...rules, ...builtInRules()].find((candidate) => applies(candidate, failure));
  if (!rule) return { retryable: false, reason: 'no-rule' };
  if (!rule.retryable) return { retryable: false, rule: rule.name, reason: 'rule' };
  // A second create would make a second object, and the first would be in no state.
  if (failure.operation === 'create' && failure.returnedObject) {
    return { retryable: false, rule: rule.name, reason: 'object-exists' };
  }
  return { retryable: true, rule: rule.name, policy: rule.policy };
}
