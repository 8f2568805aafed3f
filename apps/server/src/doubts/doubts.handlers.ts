import type {
  AdoptionOutcome,
  AdoptObjects,
  DoubtEvidence,
  DoubtPage,
  DoubtsOutcome,
  Page,
  RepeatDoubts,
  SettleDoubts,
} from '#contract';
import { adoptObjects, evidenceOf, openDoubts, repeatDoubts, settleDoubts } from '#ledger';
import { listDoubts, pageOfList, type Paging, type StateRequest } from '#projections';
import { defineCommand, defineQuery } from '../messages.js';

export const ListDoubts = defineQuery(
  ({ models }, request: StateRequest, paging: Paging): Promise<DoubtPage> =>
    listDoubts(models, request, paging),
);

export const ListEvidence = defineQuery(
  async ({ ledger }, { state, caller }: StateRequest, paging: Paging): Promise<Page<DoubtEvidence>> => {
    const page = pageOfList(await openDoubts(ledger, await ledger.states.head(state)), paging);
    return { ...page, items: await evidenceOf(ledger, state, caller, page.items) };
  },
);

export const Settle = defineCommand(
  ({ ledger }, { state, caller }: StateRequest, body: SettleDoubts): Promise<DoubtsOutcome> =>
    settleDoubts(ledger, state, caller, body),
);

export const Repeat = defineCommand(
  ({ ledger }, { state, caller }: StateRequest, body: RepeatDoubts): Promise<DoubtsOutcome> =>
    repeatDoubts(ledger, state, caller, body),
);

export const Adopt = defineCommand(
  ({ ledger }, { state, caller }: StateRequest, body: AdoptObjects): Promise<AdoptionOutcome> =>
    adoptObjects(ledger, state, caller, body),
);
