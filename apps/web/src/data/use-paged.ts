import { useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import type { LedgerClient, List, Page } from '#client';
import { useSession } from '../session/context.js';
import { refetchEvery } from './query-client.js';
import type { LedgerKey, LedgerOptions } from './use-ledger.js';

const PAGE_SIZE = 200;

interface PagedOptions extends Pick<LedgerOptions, 'fixed' | 'pollMs'> {
  /** The cursor to begin after. */
  readonly after?: string;
}

/** A list that may be too long to load whole. */
export function usePaged<Item>(
  key: LedgerKey,
  list: (client: LedgerClient) => List<Item>,
  { fixed, pollMs, after }: PagedOptions = {},
): { query: UseInfiniteQueryResult<Item[]>; loadMore: () => void } {
  const { client } = useSession();
  const query = useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) => nextItems(list(client), pageParam),
    initialPageParam: after,
    getNextPageParam: (page: Page<Item>) => page.nextCursor,
    select: itemsOf,
    refetchInterval: refetchEvery(pollMs),
    staleTime: fixed ? 'static' : 0,
  });
  const loadMore = (): void => {
    if (query.hasNextPage && !query.isFetching && !query.isError) void query.fetchNextPage();
  };
  return { query, loadMore };
}

/** A page may be empty before the last. */
async function nextItems<Item>(list: List<Item>, cursor: string | undefined): Promise<Page<Item>> {
  const page = await list.page({ cursor, limit: PAGE_SIZE });
  return page.items.length === 0 && page.nextCursor !== null ? nextItems(list, page.nextCursor) : page;
}

function itemsOf<Item>({ pages }: { pages: Page<Item>[] }): Item[] {
  return pages.flatMap((page) => page.items);
}
