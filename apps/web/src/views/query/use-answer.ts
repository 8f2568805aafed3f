import { useQuery, useQueryClient } from '@tanstack/react-query';
import type { SqlQuery } from '#client';
import { NO_STATE, type LedgerKey } from '../../data/use-ledger.js';
import { useSession } from '../../session/context.js';
import { readAnswer, type Answer } from './read-answer.js';

export interface Asking {
  readonly answer: Answer;
  /** It may follow some rows. */
  readonly error: Error | null;
  readonly isRunning: boolean;
  /** When the last row came, in milliseconds since 1970. */
  readonly answeredAt: number;
}

interface Controls {
  readonly cancel: () => void;
  /** Makes sure that a query, this one or the next, is run afresh. */
  readonly renew: (query: SqlQuery) => void;
}

const NOTHING: Answer = { columns: [], rows: [] };

function keyOf({ sql, at, scope }: SqlQuery): LedgerKey {
  return [NO_STATE, 'answer', sql, at, scope];
}

/** A statement may be costly, so no event or failure runs it again. Back finds its rows as they were left. */
export function useAnswer(asked: SqlQuery): Asking & Controls {
  const { client } = useSession();
  const queries = useQueryClient();
  const queryKey = keyOf(asked);
  const { data, error, isFetching, dataUpdatedAt, refetch } = useQuery({
    queryKey,
    queryFn: async ({ signal }) => {
      const show = (part: Answer): void => void (signal.aborted || queries.setQueryData(queryKey, part));
      show(NOTHING);
      return readAnswer(await client.query.stream(asked, signal), show);
    },
    enabled: asked.sql.trim() !== '',
    staleTime: 'static',
    retry: false,
    structuralSharing: false,
  });
  return {
    answer: data ?? NOTHING,
    error,
    isRunning: isFetching,
    answeredAt: dataUpdatedAt,
    cancel: () => void queries.cancelQueries({ queryKey }),
    renew: (query) => {
      if (keyOf(query).every((part, index) => part === queryKey[index])) void refetch();
      else queries.removeQueries({ queryKey: keyOf(query) });
    },
  };
}
