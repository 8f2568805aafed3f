import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import type { LedgerClient, List, Page } from '#client';
import { useSession } from '../session/context.js';
import type { LedgerKey, LedgerOptions } from './use-ledger.js';

const PAGE_SIZE = 200;

/** A list that may be too long to load whole. */
export function usePaged<Item>(
  key: LedgerKey,
  list: (client: LedgerClient) => List<Item>,
  { fixed, pollMs }: Pick<LedgerOptions, 'fixed' | 'pollMs'> = {},
): { query: UseInfiniteQueryResult<Item[]>; loadMore: () => void } {
  const { client } = useSession();
  const query = useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => list(client).page({ cursor: pageParam, limit: PAGE_SIZE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: Page<Item>) => page.nextCursor,
    select: itemsOf,
    refetchInterval: pollMs,
    staleTime: fixed ? 'static' : 0,
  });
  const loadMore = (): void => {
    if (query.hasNextPage && !query.isFetching && !query.isError) void query.fetchNextPage();
  };
  return { query, loadMore };
}

function itemsOf<Item>({ pages }: { pages: Page<Item>[] }): Item[] {
  return pages.flatMap((page) => page.items);
}
