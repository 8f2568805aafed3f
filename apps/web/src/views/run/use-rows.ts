import { useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import type { List, RunCall, RunDetail, RunTask } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { rowsOf, type Row } from './rows.js';

const PAGE_SIZE = 1000;
const LIVE_POLL_MS = 1000;

/** What is known, with whatever has changed since. */
async function caughtUp<Item extends RunCall | RunTask>(
  list: List<Item>,
  known: readonly Item[],
  idOf: (item: Item) => number,
): Promise<Item[]> {
  const items = new Map(known.map((item) => [idOf(item), item]));
  const last = known.reduce((newest, { cursor }) => Math.max(newest, Number(cursor)), 0);
  let cursor = last > 0 ? String(last) : undefined;
  do {
    const page = await list.page({ cursor, limit: PAGE_SIZE });
    for (const item of page.items) items.set(idOf(item), item);
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
  return [...items.values()];
}

/** A run's calls and tasks, in the order in which they began. A refresh fetches only those that have changed. */
export function useRows(run: RunDetail, notable: boolean): UseQueryResult<Row[]> {
  const queries = useQueryClient();
  // The run's status and its plan change how every call is shown, so each starts the list afresh.
  const key = [run.state, 'calls', run.id, notable, run.status, run.plan !== undefined] as const;
  return useLedger(
    key,
    async ({ runs, steps }) => {
      const known = queries.getQueryData<Row[]>(key) ?? [];
      const knownCalls = known.flatMap(({ call }) => call ?? []);
      const knownTasks = known.flatMap(({ task }) => task ?? []);
      const [calls, tasks] = await Promise.all([
        caughtUp(runs.calls(run.id, { notable, byChange: true }), knownCalls, ({ call }) => call),
        caughtUp(steps.tasks(run.id), knownTasks, ({ task }) => task),
      ]);
      return rowsOf(calls, tasks);
    },
    { smooth: true, pollMs: run.status === 'running' ? LIVE_POLL_MS : undefined },
  );
}
