import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { LedgerClient } from '#client';
import { useSession } from '../session/context.js';
import { refetchEvery } from './query-client.js';

/** Takes the place of the state's name in the key of a query about all states. */
export const ANY_STATE = null;

/** The same for a query that no state's events make stale. Other events, such as a change of the checks, still do. */
export const NO_STATE = '';

/** A query's key begins with a state's name. Any event in that state makes the answer stale. */
export type LedgerKey = readonly [state: string | typeof ANY_STATE, ...rest: unknown[]];

export interface LedgerOptions {
  /** The answer is about a numbered version, so no event changes it. */
  readonly fixed?: boolean;
  /** Shows the last answer while the next one loads, which keeps a slider smooth. */
  readonly smooth?: boolean;
  readonly enabled?: boolean;
  /** For what changes without an event, as a run does when it goes silent. */
  readonly pollMs?: number;
}

export function useLedger<Data>(
  key: LedgerKey,
  load: (client: LedgerClient) => Promise<Data>,
  { fixed, smooth, enabled, pollMs, pollWhile }: LedgerOptions & { pollWhile?: (data: Data) => boolean } = {},
): UseQueryResult<Data> {
  const { client } = useSession();
  return useQuery({
    queryKey: key,
    queryFn: () => load(client),
    staleTime: fixed ? 'static' : 0,
    placeholderData: smooth ? keepPreviousData : undefined,
    refetchInterval: (query) => {
      const { data } = query.state;
      const isSettled = data !== undefined && pollWhile?.(data) === false;
      return refetchEvery(isSettled ? undefined : pollMs)(query);
    },
    enabled,
  });
}
