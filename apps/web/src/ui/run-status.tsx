import { Ban, Check, FileText, LifeBuoy, LoaderCircle, Unplug, X, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunStatus as Status } from '#client';
import { Badge, type Tone } from './badge.js';

const LOOKS: Readonly<Record<Status, readonly [LucideIcon, Tone]>> = {
  running: [LoaderCircle, 'accent'],
  interrupted: [Unplug, 'bad'],
  planned: [FileText, 'plain'],
  succeeded: [Check, 'good'],
  failed: [X, 'bad'],
  cancelled: [Ban, 'plain'],
  recovered: [LifeBuoy, 'warn'],
  dismissed: [Ban, 'plain'],
  finished: [Check, 'plain'],
};

export function RunStatus({ status }: { status: Status }): ReactNode {
  const [Icon, tone] = LOOKS[status];
  return (
    <Badge tone={tone}>
      <Icon />
      {status}
    </Badge>
  );
}
