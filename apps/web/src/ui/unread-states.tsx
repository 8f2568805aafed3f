import type { ReactNode } from 'react';
import type { UnreadStates as Unread } from '#client';
import { Notice } from './notice.js';

interface Props {
  unread: (Unread & { readonly reasons?: readonly string[] }) | undefined;
  /** What follows from it. */
  children: ReactNode;
}

/** The states whose part an answer may lack, with the reasons if it gives them. */
export function UnreadStates({ unread, children }: Props): ReactNode {
  if (!unread) return null;
  const { count, states, reasons } = unread;
  return (
    <Notice tone="warn" role="status">
      <p>{children}</p>
      <ul className={reasons ? undefined : 'flow'}>
        {states.map((state, index) => (
          <li key={state} className="wrap">
            <strong>{state}</strong>
            {reasons && `: ${reasons[index]}`}
          </li>
        ))}
        {count > states.length && <li>and {(count - states.length).toLocaleString('en')} more</li>}
      </ul>
    </Notice>
  );
}
