import { demandsOf, type Protection, type Review } from '#contract';
import { table } from '../output/table.js';
import { showTime } from '../output/terminal.js';

/** One sentence. Undefined for a run that no review concerns. */
export function showStanding({
  status,
  run,
  missing,
  spentBy,
  needsApproval,
  verdicts,
}: Review): string | undefined {
  switch (status) {
    case 'approved':
      return `It is approved. Apply it with: tfledger apply --approved ${run}`;
    case 'rejected':
      return 'It is rejected, until all who rejected it approve.';
    case 'spent':
      return `Its approval was spent by run ${spentBy}.`;
    case 'pending':
      return needsApproval || verdicts.length > 0 ? `It needs ${missing.join(', and ')}.` : undefined;
    case 'closed':
      return undefined;
  }
}

export function showReview(review: Review): string[] {
  const { verdicts, override } = review;
  const because = (reason: string | undefined): string => (reason === undefined ? '' : `: ${reason}`);
  const standing = showStanding(review);
  return [
    ...verdicts.map(
      ({ verdict, actor, time, reason }) =>
        `${verdict === 'approved' ? 'Approved' : 'Rejected'} by ${actor} at ${showTime(time)}${because(reason)}`,
    ),
    ...(override
      ? [
          `Protection overridden by ${override.actor} at ${showTime(override.time)}${because(override.reason)}`,
        ]
      : []),
    ...(standing ? [standing] : []),
  ];
}

export function showProtections(protections: readonly Protection[]): string[] {
  return table(protections, 'No protections.', {
    STATES: ({ scope }) => scope,
    CHANGED: ({ changedAt }) => showTime(changedAt),
    BY: ({ changedBy }) => changedBy,
    'AN APPLY NEEDS': (protection) => demandsOf(protection).join('; '),
  });
}
