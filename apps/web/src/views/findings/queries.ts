import type { UseQueryResult } from '@tanstack/react-query';
import type { DriftFinding, DriftQuery, OrphanList, SecretsQuery, SecretSummary } from '#client';
import { orNull } from '../../data/or-null.js';
import { useRecentRuns } from '../../data/queries.js';
import { useLedger } from '../../data/use-ledger.js';

/** Null when no plan is recorded. */
export function useOrphans(state: string, enabled = true): UseQueryResult<OrphanList | null> {
  const planned =
    useRecentRuns(state).data?.some((run) => run.changes !== undefined && run.command !== 'drift-check') ??
    false;
  return useLedger(
    [state, 'orphans', planned],
    async (client) => (planned ? orNull(client.orphans.list(state)) : null),
    { enabled },
  );
}

export function useDrift(state: string, query: DriftQuery, enabled = true): UseQueryResult<DriftFinding[]> {
  return useLedger([state, 'drift', query], (client) => client.drift.list(state, query).all(), { enabled });
}

export function useSecrets(state: string, query: SecretsQuery): UseQueryResult<SecretSummary[]> {
  return useLedger([state, 'secrets', query], (client) => client.secrets.list(state, query).all());
}
