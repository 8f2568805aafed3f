import type { LoadedRun } from '#features/runs';
import { unapprovedWrite, type CopyFacts, type StateDecision, type StateEvent } from '#features/states';
import { protectionsOf } from './protections.js';

/** Nothing can stop a write to another backend, so one that no cleared run made is marked. */
export async function flagsOfCopy(
  { ledger, name, head }: StateDecision,
  { listed }: CopyFacts,
  writer: LoadedRun | undefined,
): Promise<StateEvent[]> {
  if (writer?.head.clearance) return [];
  // A state's first copy, and the history before the protection, are no news.
  const isNew = (since: string): boolean =>
    listed ? listed.time >= since : writer !== undefined || head.latest !== undefined;
  return (await protectionsOf(ledger, name)).some(({ since }) => isNew(since)) ? [unapprovedWrite(head)] : [];
}
