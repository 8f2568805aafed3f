import { useQueryClient, type QueryClient } from '@tanstack/react-query';
import { useEffect, useSyncExternalStore } from 'react';
import type { LedgerClient } from '#client';
import { useSession } from '../session/context.js';
import { ANY_STATE } from './use-ledger.js';

const REFRESH_INTERVAL_MS = 700;
const RECONNECT_DELAY_MS = 5000;

function onVisibilityChange(notify: () => void): () => void {
  document.addEventListener('visibilitychange', notify);
  return () => document.removeEventListener('visibilitychange', notify);
}

/** Calls back with each state that changes, or with no state when any may have changed. */
async function watchLog(
  client: LedgerClient,
  onChange: (state?: string) => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const [newest] = (await client.audit.log({ newestFirst: true }).page({ limit: 1 })).items;
      // What was loaded before this may be older than the cursor.
      onChange();
      for await (const event of client.audit.follow({}, { cursor: newest?.cursor, signal }))
        onChange(event.state);
    } catch {
      // Refetching the queries shows the error, or signs out a revoked token.
      onChange();
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_DELAY_MS));
    }
  }
}

function refresh(queries: QueryClient, changed: Set<unknown>): void {
  for (const state of changed) {
    // An answer on its way may predate the event, so it is awaited and then asked for again.
    if (queries.isFetching({ queryKey: [state] }) > 0) continue;
    changed.delete(state);
    void queries.invalidateQueries({ queryKey: [state] });
  }
}

/** Follows the log and refreshes what it changes. A hidden tab disconnects, as browsers allow six connections per host. */
export function useLiveUpdates(): void {
  const { client } = useSession();
  const queries = useQueryClient();
  const hidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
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
    void watchLog(client, onChange, stop.signal);
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }, [client, queries, hidden]);
}
