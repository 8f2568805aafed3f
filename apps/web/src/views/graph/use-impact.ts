import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import type { GraphNode, Impact, StateGraph } from '#client';
import { useLedger } from '../../data/use-ledger.js';
import { objectName } from '../../ui/format.js';
import type { Branch } from './tree.js';

export function usersOf(graph: StateGraph, provider: Branch): GraphNode[] {
  return graph.nodes.filter((node) => node.provider === provider.id);
}

/** What replacing the selection would touch. For a provider, that is the objects that it manages. */
export function useImpact(
  state: string,
  graph: StateGraph,
  selected: Branch | undefined,
): { impact: UseQueryResult<Impact>; affected?: ReadonlySet<string> } {
  const target = selected?.target;
  const impact = useLedger(
    [state, 'impact', graph.version, target],
    (client) => client.graph.impact(state, { at: String(graph.version), target: [target ?? ''] }),
    { enabled: target !== undefined, fixed: true },
  );
  const affected = useMemo(() => {
    if (selected?.kind === 'provider')
      return new Set([selected, ...usersOf(graph, selected)].map(({ id }) => id));
    return impact.data && new Set(impact.data.objects.map(objectName));
  }, [graph, selected, impact.data]);
  return { impact, affected };
}
