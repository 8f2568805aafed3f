import type { GraphQuery, StateGraph } from '#contract';
import { LedgerError } from '#core';
import { inspectVersion } from '#features/states';
import type { StateReader } from '#redaction';
import { viewGraph, type GraphNode } from '#terraform';
import { linkRows } from './links.js';
import { graphOf, selectNodes } from './version-graph.js';

const stateId = (name: string): string => `state:${name}`;

export async function stateGraph(reader: StateReader, query: GraphQuery): Promise<StateGraph> {
  const { target = [], depth, allEdges } = query;
  if (depth !== undefined && target.length === 0) {
    throw new LedgerError('invalid', 'bad_request', 'A depth is counted from a target, and none is named.');
  }
  const { version, state } = await inspectVersion(reader, query.at);
  const graph = graphOf(state);
  const around = target.length > 0 ? selectNodes(graph, target) : undefined;
  const view = viewGraph(graph, { around, depth, reduced: !allEdges });

  const shown = new Set(view.nodes.map((node) => node.id));
  const links = linkRows(reader, version).filter(({ consumer, address, via }) => {
    if (consumer !== reader.state) return !around && query.at === undefined;
    return via ? !around : shown.has(address);
  });
  const edges = new Map<string, { from: string; to: string }>();
  const states = new Set<string>();
  for (const { producer, consumer, address, via } of links) {
    const hasNode = consumer === reader.state && !via;
    const edge = { from: hasNode ? address : stateId(consumer), to: stateId(producer) };
    edges.set(JSON.stringify(edge), edge);
    states.add(producer).add(hasNode ? producer : consumer);
  }
  const stateNodes = [...states].map((name): GraphNode => ({
    id: stateId(name),
    kind: 'state',
    label: `state ${name}`,
  }));
  return {
    version,
    ...view,
    nodes: [...view.nodes, ...stateNodes],
    edges: [...view.edges, ...edges.values()],
  };
}
