import { useEffect } from 'react';
import type { StateLink } from '#client';
import { useStates } from '../../data/queries.js';
import { useLedger } from '../../data/use-ledger.js';

/**
 * The links by which other states read the newest version. They change with those states' versions, which are
 * no events of this one.
 */
export function useReaders(state: string, isLatest: boolean): readonly StateLink[] {
  const { data, refetch } = useLedger(
    [state, 'readers'],
    async (client) => (await client.graph.links(state).all()).filter(({ consumer }) => consumer !== state),
    { fixed: true, enabled: false },
  );
  const versions = useStates()
    .data?.map(({ name, version }) => `${name} ${version}`)
    .join();
  useEffect(() => {
    if (isLatest && versions !== undefined) void refetch();
  }, [isLatest, versions, refetch]);
  return (isLatest && data) || [];
}
