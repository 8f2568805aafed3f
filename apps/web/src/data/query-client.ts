import { QueryCache, QueryClient } from '@tanstack/react-query';
import { LedgerError, type ErrorKind } from '#client';

const MAX_RETRIES = 2;

function isKind(error: Error, kind: ErrorKind): boolean {
  return error instanceof LedgerError && error.kind === kind;
}

export function createQueryClient(onTokenRefused: (error: Error) => void): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({
      onError: (error) => {
        if (isKind(error, 'unauthenticated')) onTokenRefused(error);
      },
    }),
    defaultOptions: {
      queries: {
        retry: (failures, error) => failures < MAX_RETRIES && isKind(error, 'unavailable'),
        // The server may be on this machine, whatever the browser thinks of its network.
        networkMode: 'always',
        gcTime: 60_000,
      },
      mutations: { networkMode: 'always' },
    },
  });
}
