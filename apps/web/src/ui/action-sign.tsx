import type { ReactNode } from 'react';
import type { Tone } from './badge.js';

const ADD = ['+', 'good'] as const;
const CHANGE = ['~', 'warn'] as const;
const REMOVE = ['−', 'bad'] as const;
const MOVE = ['→', 'accent'] as const;

/** Plans, diffs, calls and recoveries each have their own word for these. */
const SIGNS: Readonly<Record<string, readonly [string, Tone]>> = {
  create: ADD,
  created: ADD,
  added: ADD,
  update: CHANGE,
  updated: CHANGE,
  delete: REMOVE,
  destroy: REMOVE,
  removed: REMOVE,
  forget: ['⊘', 'warn'],
  replace: ['±', 'bad'],
  move: MOVE,
  moved: MOVE,
  import: ['←', 'accent'],
  invoke: ['!', 'warn'],
  provisioner: ['$', 'plain'],
  refresh: ['↻', 'plain'],
};

/** The engine's sign for an action, and how many objects it concerns. */
export function ActionSign({ action, count }: { action: string; count?: number }): ReactNode {
  const [sign, tone] = SIGNS[action] ?? ['·', 'plain'];
  const label = count === undefined ? action : `${count} ${action}`;
  return (
    <code className="sign" data-tone={tone} role="img" aria-label={label} title={label}>
      {sign}
      {count}
    </code>
  );
}
