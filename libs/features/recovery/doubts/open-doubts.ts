import type { DoubtsOutcome, RepeatDoubts, SettleDoubts } from '#contract';
import { LedgerError } from '#core';
import {
  commitToState,
  sealNote,
  stateVault,
  type Caller,
  type DoubtEvent,
  type StateHead,
} from '#features/states';
import type { Ledger } from '#store';
import { doubtEvent, openAfter, repeating, type DoubtChange } from '../domain/changes.js';
import type { OpenDoubt } from '../domain/open-doubt.js';

/** Nothing in them is redacted. */
export async function openDoubts({ vaults }: Ledger, { doubts }: StateHead): Promise<OpenDoubt[]> {
  return doubts ? vaults.getJson<OpenDoubt[]>(doubts.list) : [];
}

/** An event for each change that is about any doubt, with the list that it leaves stored. */
export async function doubtEvents(
  ledger: Ledger,
  name: string,
  head: StateHead,
  changes: readonly DoubtChange[],
): Promise<DoubtEvent[]> {
  const events: DoubtEvent[] = [];
  let open: OpenDoubt[] | undefined;
  for (const change of changes.filter(({ doubts }) => doubts.length > 0)) {
    open = openAfter(open ?? (await openDoubts(ledger, head)), change);
    const vault = await stateVault(ledger, name, head);
    const list = open.length > 0 ? await vault.putPacked(Buffer.from(JSON.stringify(open))) : undefined;
    events.push(doubtEvent(change, list && { count: open.length, list }));
  }
  return events;
}

/** It makes no version, so it needs no lock. */
async function changeNamed(
  ledger: Ledger,
  name: string,
  caller: Caller,
  ids: readonly string[],
  changeOf: (named: OpenDoubt[], head: StateHead) => DoubtChange | Promise<DoubtChange>,
): Promise<DoubtsOutcome> {
  let named: OpenDoubt[] = [];
  await commitToState(ledger, name, caller, async (head) => {
    named = (await openDoubts(ledger, head)).filter(({ id }) => ids.includes(id));
    return named.length > 0 ? doubtEvents(ledger, name, head, [await changeOf(named, head)]) : [];
  });
  return { ids: named.map(({ id }) => id) };
}

export async function settleDoubts(
  ledger: Ledger,
  name: string,
  caller: Caller,
  { ids, how, reason }: SettleDoubts,
): Promise<DoubtsOutcome> {
  if (how === 'dismissed' && !reason?.trim()) {
    throw new LedgerError('invalid', 'no_reason', 'Dismissing a doubt takes a reason.', {
      remedy: 'Say what you found, such as: --reason "not in the console"',
    });
  }
  return changeNamed(ledger, name, caller, ids, async (doubts, head) => ({
    type: 'DoubtsSettled',
    how,
    doubts,
    note: await sealNote(ledger, name, head, reason),
  }));
}

export function repeatDoubts(
  ledger: Ledger,
  name: string,
  caller: Caller,
  { ids }: RepeatDoubts,
): Promise<DoubtsOutcome> {
  const by = { time: ledger.clock().toISOString(), actor: caller.actor, run: caller.runId };
  return changeNamed(ledger, name, caller, ids, (doubts) => repeating(doubts, by));
}
