import type { VerifyReport } from '#contract';
import { counted } from './terminal.js';

export function showVerification({ ok, events, streams, faults, checkpointProblem }: VerifyReport): string[] {
  if (ok) return [`The log is intact: ${counted(events, 'event')} in ${counted(streams, 'stream')}.`];
  return [
    ...faults.map(
      ({ stream, revision, type, problem }) => `${stream}, revision ${revision} (${type}): ${problem}`,
    ),
    ...(checkpointProblem
      ? [`Events were removed or replaced, or this is another ledger: ${checkpointProblem}.`]
      : []),
    'The log was changed or damaged. Restore the store from a backup made before that.',
  ];
}
