import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { GraphNode, Impact, StateGraph, StateLink } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { objectName } from '../../ui/format.js';
import type { Branch } from './tree.js';

export function usersOf(graph: StateGraph, provider: Branch): GraphNode[] {
  return graph.nodes.filter((node) => node.provider === provider.id);
}

/** The ids of its nodes. Readers hang on this state's own node. */
function affectedBy(state: string, { objects, readers = [] }: Impact): Set<string> {
  const reached = readers
    .filter(({ outputs }) => outputs.length > 0)
    .flatMap((reader) => [state, reader.state]);
  return new Set([...objects.map(objectName), ...reached.map((name) => `state:${name}`)]);
}

/** What replacing the selection would touch. For a provider, that is the objects that it manages. */
export function useImpact(
  state: string,
  graph: StateGraph,
  selected: Branch | undefined,
  readers: readonly StateLink[],
): { impact: UseQueryResult<Impact>; affected?: ReadonlySet<string> } {
  const target = selected?.target;
  const impact = useLedger(
    [state, 'impact', graph.version, target, readers],
    (client) => client.graph.impact(state, { at: String(graph.version), target: [target ?? ''] }),
    { enabled: target !== undefined },
  );
  const affected = useMemo(() => {
    if (selected?.kind === 'provider')
      return new Set([selected, ...usersOf(graph, selected)].map(({ id }) => id));
    return impact.data && affectedBy(state, impact.data);
  }, [state, graph, selected, impact.data]);
  return { impact, affected };
}
