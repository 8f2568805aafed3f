import { successors, type Edges } from './edges.js';

interface Frame {
  readonly node: number;
  /** Where the node stands on the stack of open nodes. */
  readonly height: number;
  /** The lowest height that it is known to lead back to. */
  lowest: number;
  nextEdge: number;
}

const UNSEEN = -1;
const CLOSED = 2 ** 31 - 1;

/**
 * The strongly connected components, each after those it depends on.
 * This is Tarjan's algorithm with a stack of its own, so depth is no limit.
 */
export function components(edges: Edges): number[][] {
  const result: number[][] = [];
  const heights = new Int32Array(edges.length).fill(UNSEEN);
  const open: number[] = [];
  const frames: Frame[] = [];
  const enter = (node: number): void => {
    heights[node] = open.length;
    frames.push({ node, height: open.length, lowest: open.length, nextEdge: 0 });
    open.push(node);
  };

  for (const root of edges.keys()) {
    if (heights[root] === UNSEEN) enter(root);
    for (let frame = frames.at(-1); frame; frame = frames.at(-1)) {
      const target = successors(edges, frame.node)[frame.nextEdge++];
      if (target !== undefined) {
        if (heights[target] === UNSEEN) enter(target);
        else frame.lowest = Math.min(frame.lowest, heights[target] ?? CLOSED);
        continue;
      }
      frames.pop();
      const parent = frames.at(-1);
      if (parent) parent.lowest = Math.min(parent.lowest, frame.lowest);
      if (frame.lowest < frame.height) continue;
      const component = open.splice(frame.height);
      for (const member of component) heights[member] = CLOSED;
      result.push(component);
    }
  }
  return result;
}

export interface Cycle {
  /** Each node depends on the next, and the last on the first. */
  readonly path: number[];
  /** The other nodes of its strongly connected component. */
  readonly others: number[];
}

/** One shortest cycle through the lowest node of each component. A node that depends on itself is a cycle. */
export function findCycles(edges: Edges): Cycle[] {
  return components(edges).flatMap((component) => cycleIn(edges, component) ?? []);
}

/** Every node after those it depends on or, if there is no such order, a cycle. */
export function dependencyOrder(edges: Edges): { order: number[] } | { cycle: Cycle } {
  const all = components(edges);
  for (const component of all) {
    const cycle = cycleIn(edges, component);
    if (cycle) return { cycle };
  }
  return { order: all.flat() };
}

function cycleIn(edges: Edges, component: readonly number[]): Cycle | undefined {
  const start = component.reduce((a, b) => Math.min(a, b));
  const unvisited = new Set(component);
  const cameFrom = new Map<number, number | undefined>([[start, undefined]]);
  for (const node of cameFrom.keys()) {
    for (const target of successors(edges, node)) {
      if (target !== start) {
        if (unvisited.delete(target)) cameFrom.set(target, node);
        continue;
      }
      const path = new Set<number>();
      for (let at: number | undefined = node; at !== undefined; at = cameFrom.get(at)) path.add(at);
      const others = component.filter((member) => !path.has(member)).sort((a, b) => a - b);
      return { path: [...path].reverse(), others };
    }
  }
  return undefined;
}
