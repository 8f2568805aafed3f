import { selectObjects } from '#features/states';
import { ResourceGraph, type ReadableState } from '#terraform';

/** A graph lives as long as its version stays in the cache of state files. */
const graphs = new WeakMap<ReadableState, ResourceGraph>();

export function graphOf(state: ReadableState): ResourceGraph {
  const graph = graphs.get(state) ?? ResourceGraph.of(state);
  graphs.set(state, graph);
  return graph;
}

export function selectNodes({ objects }: ResourceGraph, targets: readonly string[]): number[] {
  const selected = new Set(selectObjects(objects, targets));
  return objects.flatMap((object, node) => (selected.has(object) ? node : []));
}
