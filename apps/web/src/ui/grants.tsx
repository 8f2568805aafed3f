import type { ReactNode } from 'react';
import type { Grant } from '#client';

export function Grants({ grants }: { grants: readonly Grant[] }): ReactNode {
  return (
    <span className="wrap muted">
      {grants.map(({ role, scope }) => `${role} of ${scope === '*' ? 'all states' : scope}`).join(', ')}
    </span>
  );
}
