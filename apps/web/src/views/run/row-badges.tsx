import type { ReactNode } from 'react';
import { Badge, type Tone } from '../../ui/badge.js';
import { counted, inWords } from '../../ui/format.js';
import type { Row, RowStatus } from './rows.js';

const TONES: Readonly<Record<RowStatus, Tone>> = {
  running: 'accent',
  waiting: 'accent',
  succeeded: 'good',
  ended: 'plain',
  failed: 'bad',
  'in-doubt': 'warn',
  'not-sent': 'plain',
};

/** When `quiet`, an end without trouble shows nothing. */
export function RowBadges({ row, quiet }: { row: Row; quiet?: boolean }): ReactNode {
  const { status, provisioner, call } = row;
  const isUneventful = status === 'succeeded' || status === 'ended';
  return (
    <>
      {call && call.attemptCount > 1 && <Badge tone="warn">{counted(call.attemptCount, 'attempt')}</Badge>}
      {!(quiet && isUneventful) && (
        <Badge tone={TONES[status]}>
          {provisioner === 'failed' ? 'provisioner failed' : inWords(status)}
        </Badge>
      )}
    </>
  );
}
