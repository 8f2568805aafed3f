import type { ReactNode } from 'react';
import { Badge, type Tone } from '../../ui/badge.js';
import type { Mark } from './use-marks.js';

const TONES: Readonly<Record<Mark, Tone>> = {
  cycle: 'bad',
  drifted: 'bad',
  tainted: 'warn',
  deposed: 'warn',
  orphaned: 'accent',
};

export function Marks({ marks }: { marks: readonly Mark[] }): ReactNode {
  return marks.map((mark) => (
    <Badge key={mark} tone={TONES[mark]}>
      {mark}
    </Badge>
  ));
}
