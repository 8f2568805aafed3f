import {
  Ban,
  Check,
  CircleHelp,
  FileText,
  FileX,
  LifeBuoy,
  LoaderCircle,
  Unplug,
  X,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunStatus as Status, RunSummary } from '#client';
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
  finished: [CircleHelp, 'plain'],
};

export function RunStatus({ run: { status, stale } }: { run: RunSummary }): ReactNode {
  const [Icon, tone] = stale ? ([FileX, 'warn'] as const) : LOOKS[status];
  // The backend is not told whether a plain engine command succeeded.
  const words = status === 'finished' ? 'outcome unknown' : status;
  return (
    <Badge tone={tone}>
      <Icon />
      {stale ? 'stale plan' : words}
    </Badge>
  );
}
