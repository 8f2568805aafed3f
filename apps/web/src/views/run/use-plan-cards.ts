import { useEffect } from 'react';
import type { RunDetail, RunPlan } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { usePaged } from '../../data/use-paged.js';
import { cardOfChange, cardOfOutput, otherCards, type PlanCard } from './plan-cards.js';

interface PlanCards {
  readonly query: { data: PlanCard[] | undefined; error: Error | null; refetch: () => unknown };
  readonly isComplete: boolean;
}

/** The first page shows at once and the others follow, so that a filter sees the whole plan. */
export function usePlanCards({ state, id }: RunDetail, plan: RunPlan): PlanCards {
  const changes = usePaged([state, 'plan', id], (client) => client.runs.changes(id), { fixed: true });
  const outputs = useLedger([state, 'plan-outputs', id], (client) => client.runs.outputs(id).all(), {
    fixed: true,
  });
  useEffect(() => changes.loadMore());
  const { data, error, hasNextPage } = changes.query;
  return {
    query: {
      data: data &&
        outputs.data && [...data.map(cardOfChange), ...outputs.data.map(cardOfOutput), ...otherCards(plan)],
      error: error ?? outputs.error,
      refetch: () => Promise.all([changes.query.refetch(), outputs.refetch()]),
    },
    isComplete: !hasNextPage,
  };
}
