import './graph.css';
import type { ReactNode } from 'react';
import { useLedger } from '../../data/use-ledger.js';
import { Empty } from '../../ui/empty.js';
import { Loaded } from '../../ui/loaded.js';
import type { VersionProps } from '../state/at-version.js';
import { GraphExplorer } from './graph-explorer.js';
import { useReaders } from './use-readers.js';

export function GraphView({ state, shown: { version }, isLatest }: VersionProps): ReactNode {
  // Only the newest version's graph has the states that read this one.
  const at = isLatest ? undefined : String(version);
  const readers = useReaders(state, isLatest);
  const key = [state, 'graph', version, at, readers.map(({ consumer }) => consumer)] as const;
  const query = useLedger(key, (client) => client.graph.get(state, { at }), {
    fixed: true,
    smooth: true,
  });
  return (
    <Loaded query={query}>
      {(graph) =>
        graph.nodes.length === 0 ? (
          <Empty title="This version has no objects">Move the slider to see another.</Empty>
        ) : (
          <GraphExplorer state={state} graph={graph} readers={readers} isLatest={isLatest} />
        )
      }
    </Loaded>
  );
}
