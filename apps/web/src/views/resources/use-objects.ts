import type { UseQueryResult } from '@tanstack/react-query';
import type { LedgerClient, ObjectIdentity } from '#client';
import { useLedger } from '../../data/use-ledger.js';

export interface ListedObject extends ObjectIdentity {
  readonly tainted?: boolean;
  readonly provider?: string;
}

async function load(client: LedgerClient, state: string, at: string): Promise<ListedObject[]> {
  const [resources, outputs] = await Promise.all([
    client.resources.list(state, { at }).all(),
    client.resources.outputs(state, { at }).all(),
  ]);
  return [...resources, ...outputs.map(({ name }) => ({ address: `output.${name}` }))];
}

/** The resources of a version, then its outputs. */
export function useObjects(state: string, version: number): UseQueryResult<ListedObject[]> {
  return useLedger([state, 'objects', version], (client) => load(client, state, String(version)), {
    fixed: true,
    smooth: true,
  });
}
