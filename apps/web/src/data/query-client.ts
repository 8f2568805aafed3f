import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { LedgerError, type ErrorKind } from '#client';
import { refusesToken } from '../session/refusal.js';

const MAX_RETRIES = 2;
const OUTAGE_POLL_MS = 5000;

function isKind(error: Error, kind: ErrorKind): boolean {
  return error instanceof LedgerError && error.kind === kind;
}

/** Whatever failed because the server was away is asked for again until it is back. */
export function refetchEvery(
  pollMs?: number,
): (query: { state: { error: Error | null } }) => number | undefined {
  return ({ state: { error } }) => (error && isKind(error, 'unavailable') ? OUTAGE_POLL_MS : pollMs);
}

export function createQueryClient(onTokenRefused: (error: Error) => void): QueryClient {
  const onError = (error: Error): void => {
    if (refusesToken(error)) onTokenRefused(error);
  };
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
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
