import { mapPage, pageOfList, type Paging } from '#bus';
import type { DoubtEvidence, DoubtFacts, Page } from '#contract';
import { runsOf } from '#features/runs';
import { stateHead } from '#features/states';
import type { Mutation } from '#recording';
import type { StateReader } from '#redaction';
import type { Ledger } from '#store';
import type { OpenDoubt } from '../domain/open-doubt.js';
import { mutationsByCall } from '../findings.js';
import { openDoubts } from './open-doubts.js';

/** Fields are picked, so that the ids of objects stay behind. */
export function factsOf(doubt: OpenDoubt): DoubtFacts {
  const { id, run, call, operation, address = null, resourceType, provider, alias, cause } = doubt;
  const { startedAt, raisedAt, unprovisioned, repeated } = doubt;
  return {
    ...{ id, address, operation, resourceType, provider, alias, cause, run, call },
    ...{ startedAt, raisedAt, unprovisioned, repeated },
  };
}

/** Reads the recordings of these doubts' runs. */
export async function mutationsOf(
  ledger: Ledger,
  doubts: readonly OpenDoubt[],
): Promise<(doubt: OpenDoubt) => Mutation | undefined> {
  const calls = new Map<string, Map<number | undefined, Mutation>>();
  for (const id of new Set(doubts.map(({ run }) => run))) {
    const { records } = await runsOf(ledger).history(await runsOf(ledger).load(id));
    calls.set(id, mutationsByCall(records));
  }
  return ({ run, call }) => calls.get(run)?.get(call);
}

/** Unredacted. It comes from the streams, as a plan must not wait for read models. */
export async function listEvidence(reader: StateReader, paging: Paging): Promise<Page<DoubtEvidence>> {
  const open = await reader.inspect(async (ledger) =>
    openDoubts(ledger, await stateHead(ledger, reader.state)),
  );
  const page = pageOfList(open, paging);
  if (page.items.length === 0) return { ...page, items: [] };
  const callOf = await reader.openRaw((ledger) => mutationsOf(ledger, page.items), { via: 'doubts' });
  return mapPage(page, (doubt) => {
    const { call, answer } = callOf(doubt) ?? {};
    const { planned, config } = call?.request ?? {};
    const object = answer?.object?.value ? answer.object : undefined;
    return { ...factsOf(doubt), objectId: doubt.objectId, planned, config, answer: object };
  });
}
