import type { ReactNode } from 'react';
import type { ChangeOrigin } from '#client';
import { Badge } from './badge.js';
import { formatWindow } from './format.js';

/** Marks a change that a version only took in, and that is not its writer's. */
export function Origin({ of: { outside, sideEffectOf } }: { of: ChangeOrigin }): ReactNode {
  if (!outside && !sideEffectOf) return null;
  return (
    <div className="flow muted">
      <Badge tone="warn">{outside ? 'outside change' : 'side effect'}</Badge>
      {outside ? formatWindow(outside.since, outside.until) : `of v${sideEffectOf}`}
    </div>
  );
}
