/** Nodes are the numbers from 0; each has the list of nodes that it depends on. */
export type Edges = readonly (readonly number[])[];

export function successors(edges: Edges, node: number): readonly number[] {
  return edges[node] ?? [];
}

export function reversed(edges: Edges): Edges {
  const result = edges.map((): number[] => []);
  edges.forEach((targets, node) => {
    for (const target of targets) result[target]?.push(node);
  });
  return result;
}

/** Keeps the numbering, and only the edges between the given nodes. */
export function restrictedTo(edges: Edges, nodes: ReadonlySet<number>): Edges {
  return edges.map((targets, node) => (nodes.has(node) ? targets.filter((target) => nodes.has(target)) : []));
}

export interface ReachLimit {
  readonly steps: number;
  /** Nodes that only pass an edge on, and so cost no step. */
  readonly isFree: (node: number) => boolean;
}

/** The starting nodes and all that they lead to, nearest first. */
export function reach(edges: Edges, starts: Iterable<number>, limit?: ReachLimit): Set<number> {
  const found = new Set(starts);
  let level = [...found];
  for (let step = 0; level.length > 0 && step < (limit?.steps ?? Infinity); step++) {
    const next: number[] = [];
    for (const node of level) {
      for (const target of successors(edges, node)) {
        if (found.has(target)) continue;
        found.add(target);
        (limit?.isFree(target) ? level : next).push(target);
      }
    }
    level = next;
  }
  return found;
}
