import { useQueryClient, type QueryClient } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import { useSession } from '../session/context.js';
import { ANY_STATE } from './use-ledger.js';
import { useStreamTurn } from './use-stream-turn.js';
import { watchLog } from './watch-log.js';

const REFRESH_INTERVAL_MS = 700;

function onVisibilityChange(notify: () => void): () => void {
  document.addEventListener('visibilitychange', notify);
  return () => document.removeEventListener('visibilitychange', notify);
}

function refresh(queries: QueryClient, changed: Set<unknown>): void {
  for (const state of changed) {
    // An answer on its way may predate the event, so it is awaited and then asked for again.
    if (queries.isFetching({ queryKey: [state] }) > 0) continue;
    changed.delete(state);
    void queries.invalidateQueries({ queryKey: [state] });
  }
}

/** Follows the log and refreshes what it changes. A hidden tab asks for nothing. */
export function useLiveUpdates(): void {
  const { client } = useSession();
  const queries = useQueryClient();
  const hidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  const streams = useStreamTurn(hidden);
  useEffect(() => {
    if (hidden) return undefined;
    const stop = new AbortController();
    const changed = new Set<unknown>();
    const timer = setInterval(() => refresh(queries, changed), REFRESH_INTERVAL_MS);
    const onChange = (state?: string): void => {
      const stale = state
        ? [state, ANY_STATE]
        : queries
            .getQueryCache()
            .getAll()
            .map(({ queryKey }) => queryKey[0]);
      for (const key of stale) changed.add(key);
    };
    void watchLog(client, onChange, { streams, signal: stop.signal });
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }, [client, queries, hidden, streams]);
}
