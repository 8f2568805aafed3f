import type { EditOutcome, ForgetOrphans, OrphanList, OrphansQuery } from '#contract';
import { forgetOrphans } from '#ledger';
import { listOrphans, type StateRequest } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const ListOrphans = defineQuery(
  ({ models }, request: StateRequest, query: OrphansQuery): Promise<OrphanList> =>
    listOrphans(models, request, query),
);

export const DropOrphans = defineCommand(
  async ({ ledger, models }, request: StateRequest, body: ForgetOrphans): Promise<EditOutcome> => {
    const { version, plan, orphans } = await listOrphans(models, request, body);
    const chosen = orphans.filter(({ mode }) => mode === (body.mode ?? mode));
    return forgetOrphans(ledger, request.state, request.caller, chosen, {
      reason: body.reason || `orphans in the plan of run ${plan.runId}`,
      expectedVersion: body.expectedVersion ?? version,
    });
  },
);
