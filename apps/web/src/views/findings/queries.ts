import type { UseQueryResult } from '@tanstack/react-query';
import type { OrphanList } from '#client';
import { orNull } from '../../data/or-null.js';
import { useRecentRuns } from '../../data/queries.js';
import { useLedger } from '../../data/use-ledger.js';

/** Null when no plan is recorded. */
export function useOrphans(state: string, enabled = true): UseQueryResult<OrphanList | null> {
  const planned = useRecentRuns(state).data?.some((run) => run.changes !== undefined) ?? false;
  return useLedger(
    [state, 'orphans', planned],
    async (client) => (planned ? orNull(client.orphans.list(state)) : null),
    { enabled },
  );
}
