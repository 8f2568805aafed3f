import type { ReactNode } from 'react';
import type { RunSummary } from '#client';

/** Each actor of a run once, in the order of their steps. */
export function Actors({ run: { actor, planner, approver, applier } }: { run: RunSummary }): ReactNode {
  const steps = Object.entries({ Planned: planner, Approved: approver, Applied: applier }).filter(
    ([, by]) => by,
  );
  return (
    <span className="clip" title={steps.map(([step, by]) => `${step} by ${by}`).join('\n') || actor}>
      {[...new Set(steps.map(([, by]) => by))].join(' → ') || actor}
    </span>
  );
}
