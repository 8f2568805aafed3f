import type { UseQueryResult } from '@tanstack/react-query';
import type { RunDetail, RunStep } from '#client';
import { useLedger } from '../../data/use-ledger.js';

/** Steps get their final numbers when the run stops, so they wait for that. */
export function useSteps({ state, id, status, approval }: RunDetail): UseQueryResult<RunStep[]> {
  return useLedger([state, 'steps', id, status], (client) => client.steps.list(id).all(), {
    fixed: true,
    enabled: approval !== undefined && status !== 'running',
  });
}

/** When a step was over, in milliseconds since 1970. Step 0 is before all others. */
export function momentOf(steps: readonly RunStep[], step: number): number {
  const { call } = steps.slice(0, step).findLast((each) => each.call) ?? {};
  return call ? Date.parse(call.startedAt) + (call.durationMs ?? Infinity) : 0;
}
