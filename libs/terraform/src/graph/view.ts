import { shortProviderName } from '../addresses/provider.js';
import { reach, reversed, successors, type Edges } from './algorithms/edges.js';
import { reduce } from './algorithms/reduce.js';
import type { GraphEdge, GraphNode, GraphView } from './model.js';
import type { ResourceGraph } from './resource-graph.js';

export interface ViewOptions {
  /** Show only these objects, what they depend on and what depends on them. */
  readonly around?: readonly number[];
  /** How many edges away from them to go. */
  readonly depth?: number;
  /** False keeps the edges that longer paths imply. */
  readonly reduced: boolean;
}

export function viewGraph(graph: ResourceGraph, options: ViewOptions): GraphView {
  const shown = shownNodes(graph, options);
  const inCycle = new Set(graph.cycles.flatMap(({ path, others }) => [...path, ...others]));
  const numbers = new Map(shown.map((node, number) => [node, number]));
  const providers = [...new Set(shown.flatMap((node) => graph.objects[node]?.provider || []))];
  const providerNumbers = new Map(providers.map((provider, position) => [provider, shown.length + position]));

  const nodes = [
    ...shown.map((node) => ({ ...nodeOf(graph, node), inCycle: inCycle.has(node) || undefined })),
    ...providers.map((id): GraphNode => ({
      id,
      kind: 'provider',
      label: `provider ${shortProviderName(id)}`,
    })),
  ];
  const edges = [
    ...shown.map((node) =>
      [
        ...successors(graph.edges, node).map((target) => numbers.get(target)),
        providerNumbers.get(graph.objects[node]?.provider ?? ''),
      ].filter((target) => target !== undefined),
    ),
    ...providers.map(() => []),
  ];
  return {
    nodes,
    edges: namedEdges(options.reduced ? reduce(edges) : edges, nodes),
    cycles: graph.cycles.map((cycle) => graph.describe(cycle)),
    dangling: graph.dangling,
  };
}

function shownNodes(graph: ResourceGraph, { around, depth }: ViewOptions): number[] {
  if (!around) return [...graph.edges.keys()];
  // Stored dependencies include indirect ones, so distance means something only once those are dropped.
  const edges = depth === undefined ? graph.edges : reduce(graph.edges);
  const limit = { steps: depth ?? Infinity, isFree: (node: number) => graph.isHub(node) };
  const nodes = new Set([...reach(edges, around, limit), ...reach(reversed(edges), around, limit)]);
  return [...nodes].sort((a, b) => a - b);
}

function nodeOf(graph: ResourceGraph, node: number): GraphNode {
  const id = graph.idOf(node);
  const object = graph.objects[node];
  if (!object) return { id, kind: 'group', label: id };
  const { address, deposed, tainted, provider } = object;
  const kind = graph.addresses[node]?.mode === 'data' ? 'data' : 'resource';
  return { id, kind, label: tainted ? `${id} (tainted)` : id, address, deposed, tainted, provider };
}

function namedEdges(edges: Edges, nodes: readonly GraphNode[]): GraphEdge[] {
  return nodes.flatMap(({ id }, node) =>
    successors(edges, node).map((target) => ({ from: id, to: nodes[target]?.id ?? '' })),
  );
}
