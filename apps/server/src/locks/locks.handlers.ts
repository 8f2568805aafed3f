import type { HeldState, HoldRequest, Page, ReleaseRequest, StateLock } from '#contract';
import type { Principal } from '#core';
import { holdState, releaseState } from '#ledger';
import { listLocks, requireState, type Paging, type StateRequest } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const ListLocks = defineQuery(
  ({ models }, caller: Principal, paging: Paging): Promise<Page<StateLock>> =>
    listLocks(models, caller, paging),
);

export const HoldState = defineCommand(
  async ({ ledger, models }, request: StateRequest, body: HoldRequest): Promise<HeldState> => {
    // A lock on a misspelt name would protect nothing.
    requireState(await models.current(), request);
    return { id: await holdState(ledger, request.state, request.caller, body) };
  },
);

export const ReleaseState = defineCommand(
  ({ ledger }, request: StateRequest, body: ReleaseRequest): Promise<void> =>
    releaseState(ledger, request.state, request.caller, body),
);
