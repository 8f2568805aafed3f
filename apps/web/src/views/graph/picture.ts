import type { GraphEdge, StateGraph } from '#client';
import type { Branch } from './tree.js';

const COMFORTABLE_BOXES = 30;

export interface Part {
  readonly branch: Branch;
  /** An open group is a frame around its children; anything else is a box. */
  readonly open: boolean;
  readonly parent?: string;
}

/** What is drawn of a graph: its open groups, the boxes in them, and the edges between boxes. */
export interface Picture {
  /** Ordered so that a frame comes before its contents. */
  readonly parts: readonly Part[];
  readonly edges: readonly GraphEdge[];
}

/** Opens a whole level at a time, for as long as the picture stays small. */
export function openAtFirst(tree: readonly Branch[]): Set<string> {
  const open = new Set<string>();
  let boxes = tree.length;
  for (let level = tree; ;) {
    const groups = level.filter(({ children }) => children.length > 0);
    level = groups.flatMap(({ children }) => children);
    boxes += level.length - groups.length;
    if (groups.length === 0 || boxes > COMFORTABLE_BOXES) return open;
    for (const { id } of groups) open.add(id);
  }
}

function partsOf(branches: readonly Branch[], isOpen: (id: string) => boolean, parent?: string): Part[] {
  return branches.flatMap((branch) => {
    const open = branch.children.length > 0 && isOpen(branch.id);
    return [{ branch, open, parent }, ...(open ? partsOf(branch.children, isOpen, branch.id) : [])];
  });
}

function addTo(sets: Map<string, Set<string>>, key: string, values: Iterable<string>): void {
  const set = sets.get(key) ?? new Set();
  for (const value of values) set.add(value);
  sets.set(key, set);
}

/** The API's `group` nodes are not drawn: an edge to one goes to the boxes that hold its members. */
function edgesBetween(parts: readonly Part[], edges: readonly GraphEdge[]): GraphEdge[] {
  const boxes = parts.filter(({ open }) => !open).map(({ branch }) => branch);
  const boxOf = new Map(boxes.flatMap(({ id, nodes }) => nodes.map((node) => [node.id, id])));
  const members = new Map<string, Set<string>>();
  const targets = new Map<string, Set<string>>();
  for (const { from, to } of edges) {
    const source = boxOf.get(from);
    addTo(source === undefined ? members : targets, source ?? from, [boxOf.get(to) ?? to]);
  }
  return [...targets].flatMap(([from, direct]) => {
    const reached = new Set([...direct].flatMap((to) => [...(members.get(to) ?? [to])]));
    return [...reached].filter((to) => to !== from).map((to) => ({ from, to }));
  });
}

export function pictureOf(
  graph: StateGraph,
  tree: readonly Branch[],
  isOpen: (id: string) => boolean,
): Picture {
  const parts = partsOf(tree, isOpen);
  return { parts, edges: edgesBetween(parts, graph.edges) };
}
