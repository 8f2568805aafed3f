import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { demandsOf } from '#client';
import { useProtections } from '../../data/queries.js';
import { Badge } from '../../ui/badge.js';

export function ProtectedBadge({ state }: { state: string }): ReactNode {
  const demands = new Set(useProtections(state).data?.flatMap(demandsOf));
  if (demands.size === 0) return null;
  return (
    <span title={`An apply needs: ${[...demands].join('; ')}. An edit needs an admin.`}>
      <Badge tone="good">
        <ShieldCheck /> protected
      </Badge>
    </span>
  );
}
