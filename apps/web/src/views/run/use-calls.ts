import { useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import type { RunCall, RunDetail } from '#client';
import { useLedger } from '../../data/use-ledger.js';

const PAGE_SIZE = 1000;
const LIVE_POLL_MS = 1000;

/** In the order in which they began. A refresh fetches only the calls that have changed. */
export function useCalls(run: RunDetail, notable: boolean): UseQueryResult<RunCall[]> {
  const queries = useQueryClient();
  // The run's status and its plan change how every call is shown, so each starts the list afresh.
  const key = [run.state, 'calls', run.id, notable, run.status, run.plan !== undefined] as const;
  return useLedger(
    key,
    async (client) => {
      const known = queries.getQueryData<RunCall[]>(key) ?? [];
      const calls = new Map(known.map((call) => [call.call, call]));
      const list = client.runs.calls(run.id, { notable, byChange: true });
      let cursor = known.toSorted((a, b) => Number(a.cursor) - Number(b.cursor)).at(-1)?.cursor;
      do {
        const page = await list.page({ cursor, limit: PAGE_SIZE });
        for (const call of page.items) calls.set(call.call, call);
        cursor = page.nextCursor ?? undefined;
      } while (cursor !== undefined);
      return [...calls.values()].sort((a, b) => a.call - b.call);
    },
    { smooth: true, pollMs: run.status === 'running' ? LIVE_POLL_MS : undefined },
  );
}
