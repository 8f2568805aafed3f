import { Graph, layout } from '@dagrejs/dagre';
import type { Layout, LayoutRequest, Point, Size } from './layout.js';

function arrange({ parts, edges }: LayoutRequest): Layout {
  // The library keeps ids as keys of plain objects, so it gets numbers and never a name from a state.
  const numbers = new Map(parts.map(({ id }, index) => [id, String(index)]));
  const numberOf = (id: string): string => numbers.get(id) ?? '';
  const graph = new Graph({ compound: true });
  graph.setGraph({ rankdir: 'LR', nodesep: 22, edgesep: 30, ranksep: 32, marginx: 24, marginy: 24 });
  for (const { id, size } of parts) graph.setNode(numberOf(id), { ...size });
  for (const { id, parent } of parts)
    if (parent !== undefined) graph.setParent(numberOf(id), numberOf(parent));
  // Dependencies come first, on the left.
  for (const { from, to } of edges.toReversed()) graph.setEdge(numberOf(to), numberOf(from), {});
  layout(graph);

  const { width, height } = graph.graph() as Size;
  return {
    width,
    height,
    places: parts.map(({ id }) => graph.node(numberOf(id)) as Point & Size),
    routes: edges.map(
      ({ from, to }) => (graph.edge(numberOf(to), numberOf(from)) as { points: Point[] }).points,
    ),
  };
}

addEventListener('message', ({ data }: MessageEvent<LayoutRequest>) => postMessage(arrange(data)));
