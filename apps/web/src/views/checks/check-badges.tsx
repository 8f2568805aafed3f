import type { ReactNode } from 'react';
import type { CheckStatus } from '#client';
import { Badge } from '../../ui/badge.js';
import { verdictsOf } from './verdicts.js';

export function CheckBadges({ check, lacksStates }: { check: CheckStatus; lacksStates: boolean }): ReactNode {
  return (
    <>
      {verdictsOf(check, lacksStates).map(([tone, words]) => (
        <Badge key={words} tone={tone}>
          {words}
        </Badge>
      ))}
      {check.blocking && <Badge tone="accent">blocking</Badge>}
    </>
  );
}
