import type { Decision, Reclassified } from '../other-rules.js';
import { table } from './table.js';

const DECISIONS: Readonly<Record<Decision, string>> = {
  retry: 'retry',
  'retry-unrecorded': 'retry; what would have come back is not known',
  stop: 'stop',
  'not-reached': 'this attempt would not have been made',
};
const REASONS: Readonly<Record<string, string>> = {
  'object-exists': ': it returned an object',
  attempts: ': no attempt is left',
  timeout: ': the timeout is over',
};

function showClass({ retryable, rule }: { retryable?: boolean; rule?: string }): string {
  return `${retryable ? 'retryable' : 'not retryable'} (${rule ?? 'no rule'})`;
}

export function showReclassified(failures: readonly Reclassified[]): string[] {
  return table(failures, 'No call of the run failed.', {
    CALL: ({ call }) => call,
    OPERATION: ({ operation }) => operation,
    OBJECT: ({ address, resourceType }) => address ?? resourceType,
    ATTEMPT: ({ attempt }) => attempt,
    'IN THE RUN': showClass,
    'WITH THESE RULES': ({ otherRules }) => showClass(otherRules),
    THEN: ({ otherRules: { decision, reason = '' } }) =>
      DECISIONS[decision] + (decision === 'stop' ? (REASONS[reason] ?? '') : ''),
  });
}
