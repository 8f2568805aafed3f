import { useEffect, type ReactNode } from 'react';
import { noteUnread, useUnread } from '../data/unread.js';
import { Notice } from '../ui/notice.js';

/** Give it a key for each view, whose own answers say again what they lack. */
export function UnreadNotice({ silent }: { silent: boolean }): ReactNode {
  const unread = useUnread();
  useEffect(() => () => noteUnread(undefined), []);
  if (!unread || silent) return null;
  const { count, states } = unread;
  return (
    <Notice tone="warn" role="status">
      Lists across states may lack what is in <strong className="wrap">{states.join(', ')}</strong>
      {count > states.length && ` and ${(count - states.length).toLocaleString('en')} more`}. Such a state is
      set aside, damaged or still being read, or inherits secrets from one that is.
    </Notice>
  );
}
