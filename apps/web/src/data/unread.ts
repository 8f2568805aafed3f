import { useSyncExternalStore } from 'react';
import type { UnreadStates } from '#client';

let last: UnreadStates | undefined;
const listeners = new Set<() => void>();

export function noteUnread(unread: UnreadStates | undefined): void {
  last = unread;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The states that the last incomplete answer lacked. */
export function useUnread(): UnreadStates | undefined {
  return useSyncExternalStore(subscribe, () => last);
}
