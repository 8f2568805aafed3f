import { components } from './components.js';
import { successors, type Edges } from './edges.js';

/** Reachability is worked out for this many targets at a time, which keeps memory linear. */
const WORDS = 32;
const BATCH = WORDS * 32;

/** Drops each edge that a longer path implies. Edges inside a cycle all stay. */
export function reduce(edges: Edges): Edges {
  const all = components(edges);
  const componentOf: number[] = edges.map(() => 0);
  all.forEach((members, component) => members.forEach((node) => (componentOf[node] = component)));
  const owner = (node: number): number => componentOf[node] ?? 0;
  const condensed = all.map((members, component) => {
    const targets = new Set(members.flatMap((node) => successors(edges, node).map(owner)));
    targets.delete(component);
    return [...targets];
  });

  // Only an edge that has a sibling can be implied.
  const candidates = [...new Set(condensed.filter((targets) => targets.length > 1).flat())].sort(
    (a, b) => a - b,
  );
  const implied = new Map<number, Set<number>>();
  const below = new Int32Array(candidates.length > 0 ? all.length * WORDS : 0);
  for (let first = 0; first < candidates.length; first += BATCH) {
    findImplied(condensed, candidates.slice(first, first + BATCH), below.fill(0), (from, to) => {
      implied.set(from, (implied.get(from) ?? new Set<number>()).add(to));
    });
  }
  return edges.map((targets, node) =>
    targets.filter((target) => !implied.get(owner(node))?.has(owner(target))),
  );
}

/** `edges` only lead to lower numbers. `below` gets a row for each node, with a bit for each of `batch` it reaches. */
function findImplied(
  edges: Edges,
  batch: number[],
  below: Int32Array,
  report: (from: number, to: number) => void,
): void {
  const bits = new Int32Array(edges.length).fill(-1);
  batch.forEach((node, bit) => (bits[node] = bit));
  for (let node = batch[0] ?? 0; node < edges.length; node++) {
    const row = node * WORDS;
    for (const target of successors(edges, node)) {
      for (let word = 0; word < WORDS; word++) {
        below[row + word] = (below[row + word] ?? 0) | (below[target * WORDS + word] ?? 0);
      }
    }
    for (const target of successors(edges, node)) {
      const bit = bits[target] ?? -1;
      if (bit < 0) continue;
      const word = below[row + (bit >> 5)] ?? 0;
      if (word & (1 << (bit % 32))) report(node, target);
      below[row + (bit >> 5)] = word | (1 << (bit % 32));
    }
  }
}
