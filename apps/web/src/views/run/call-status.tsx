import type { ReactNode } from 'react';
import type { CallStatus as Status, RunCall } from '#client';
import { Badge, type Tone } from '../../ui/badge.js';
import { counted, inWords } from '../../ui/format.js';

const TONES: Readonly<Record<Status, Tone>> = {
  running: 'accent',
  waiting: 'accent',
  succeeded: 'good',
  failed: 'bad',
  'in-doubt': 'warn',
  'not-sent': 'plain',
};

/** When `quiet`, a plain success shows nothing. */
export function CallStatus({ call, quiet }: { call: RunCall; quiet?: boolean }): ReactNode {
  const { status, attemptCount } = call;
  return (
    <>
      {attemptCount > 1 && <Badge tone="warn">{counted(attemptCount, 'attempt')}</Badge>}
      {!(quiet && status === 'succeeded') && <Badge tone={TONES[status]}>{inWords(status)}</Badge>}
    </>
  );
}
