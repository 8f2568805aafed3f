import type { UseQueryResult } from '@tanstack/react-query';
import type { Protection, RunSummary, StateSummary, VersionSummary } from '#client';
import { ANY_STATE, NO_STATE, useLedger } from './use-ledger.js';

const RECENT_RUNS = 500;

/** No event marks the moment when a silent run starts to count as interrupted. */
export const SILENCE_POLL_MS = 10_000;

export function useStates(): UseQueryResult<StateSummary[]> {
  return useLedger([ANY_STATE, 'states'], (client) => client.states.list().all());
}

export function useStateSummary(state: string): UseQueryResult<StateSummary> {
  return useLedger([state, 'summary'], (client) => client.states.get(state));
}

export function useProtections(state: string): UseQueryResult<Protection[]> {
  return useLedger([NO_STATE, 'protections', state], (client) => client.protections.of(state).all());
}

/** Oldest first. */
export function useVersions(state: string): UseQueryResult<VersionSummary[]> {
  return useLedger([state, 'versions'], (client) => client.states.versions(state).all());
}

/** Newest first. */
export function useRecentRuns(state: string): UseQueryResult<RunSummary[]> {
  return useLedger(
    [state, 'recent-runs'],
    async (client) => (await client.runs.list(state).page({ limit: RECENT_RUNS })).items,
    { pollMs: SILENCE_POLL_MS },
  );
}
