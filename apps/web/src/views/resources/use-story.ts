import type { UseQueryResult } from '@tanstack/react-query';
import type { BlameEntry, LedgerClient, ObjectIdentity } from '#client';
import { orNull } from '../../data/or-null.js';
import { useLedger } from '../../data/use-ledger.js';
import { objectName } from '../../ui/format.js';

/** All that happened to one object, at whichever address. */
export interface Story {
  readonly blame: readonly BlameEntry[];
  /** The address that names it in questions about today. It has none if it is deposed, or another has taken its place. */
  readonly address?: string;
}

async function load(client: LedgerClient, state: string, object: ObjectIdentity, at: string): Promise<Story> {
  const address = object.deposed === undefined ? object.address : `${object.address}.deposed`;
  // Before the first object at an address, the story is that of the one to come.
  const blame =
    (await orNull(client.resources.blame(state, { address, at }).all())) ??
    (await client.resources.blame(state, { address }).all());
  const [first, last] = [blame[0], blame.at(-1)];
  if (object.deposed !== undefined || !first || !last || last.deposed !== undefined) return { blame };
  if (last.action !== 'removed') return { blame, address: last.address };

  const [holder] = (await client.resources.blame(state, { address: last.address }).page({ limit: 1 })).items;
  const isSame = holder?.version === first.version && holder.address === first.address;
  return { blame, address: isSame ? last.address : undefined };
}

/** Of the object that had the address in that version, which need not be the one that has it now. */
export function useStory(state: string, object: ObjectIdentity, version: number): UseQueryResult<Story> {
  return useLedger(
    [state, 'story', objectName(object), version],
    (client) => load(client, state, object, String(version)),
    { smooth: true },
  );
}
