import type { DoubtEvidence, DoubtFacts } from '#contract';
import type { OpenDoubt } from '#domain';
import type { Mutation } from '#recording';
import type { Ledger } from '../ledger.js';
import { mutationsByCall } from '../runs/findings.js';
import type { Caller } from '../states/state-streams.js';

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
export async function callsOf(
  ledger: Ledger,
  doubts: readonly OpenDoubt[],
): Promise<(doubt: OpenDoubt) => Mutation | undefined> {
  const calls = new Map<string, Map<number | undefined, Mutation>>();
  for (const id of new Set(doubts.map(({ run }) => run))) {
    const { records } = await ledger.runs.history(await ledger.runs.load(id));
    calls.set(id, mutationsByCall(records));
  }
  return ({ run, call }) => calls.get(run)?.get(call);
}

/** Unredacted, so the read is recorded. It comes from the streams, as a plan must not wait for read models. */
export async function evidenceOf(
  ledger: Ledger,
  name: string,
  caller: Caller,
  doubts: readonly OpenDoubt[],
): Promise<DoubtEvidence[]> {
  const callOf = await callsOf(ledger, doubts);
  if (doubts.length > 0) await ledger.states.recordRawRead(name, caller, { via: 'doubts' });
  return doubts.map((doubt) => {
    const { call, answer } = callOf(doubt) ?? {};
    const { planned, config } = call?.request ?? {};
    const object = answer?.object?.value ? answer.object : undefined;
    return { ...factsOf(doubt), objectId: doubt.objectId, planned, config, answer: object };
  });
}
