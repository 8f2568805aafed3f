import type { GraphNode } from '#client';
import { addressSteps } from './address-steps.js';

const MAX_CHILDREN = 80;
const RANGE_SIZE = 20;

/** A node of the graph, or a set of nodes that can be drawn as one. */
export interface Branch {
  readonly id: string;
  /** Its name within the group around it. */
  readonly label: string;
  readonly kind: Exclude<GraphNode['kind'], 'group'> | 'module' | 'instances' | 'range';
  /** What selects it in a query. */
  readonly target?: string;
  readonly nodes: GraphNode[];
  readonly children: Branch[];
}

/** The modules and repeated blocks around an object, outermost first, and its own name within them. */
function placeOf(address: string): { groups: Pick<Branch, 'id' | 'label' | 'kind'>[]; label: string } {
  const steps = addressSteps(address);
  const groups: Pick<Branch, 'id' | 'label' | 'kind'>[] = [];
  let [prefix, label] = ['', address];
  for (const [depth, { name, key }] of steps.entries()) {
    const isModule = depth < steps.length - 1;
    label = name + (key ?? '');
    if (key) groups.push({ id: `${prefix}${name}[*]`, label: name, kind: isModule ? 'module' : 'instances' });
    if (isModule) groups.push({ id: prefix + label, label, kind: 'module' });
    prefix += `${label}.`;
  }
  return { groups, label };
}

/** Siblings that are too many to draw are bundled into ranges, as often as it takes. */
function inRanges(branches: Branch[]): Branch[] {
  if (branches.length <= MAX_CHILDREN) return branches;
  const ranges = Array.from({ length: Math.ceil(branches.length / RANGE_SIZE) }, (_, index): Branch => {
    const children = branches.slice(index * RANGE_SIZE, (index + 1) * RANGE_SIZE);
    const nodes = children.flatMap((child) => child.nodes);
    const label = `${children[0]?.label.replace(/ …$/, '')} …`;
    return { id: `${children[0]?.id} …`, label, kind: 'range', nodes, children };
  });
  return inRanges(ranges);
}

function tidied(branch: Branch): Branch {
  const [only, ...others] = branch.children;
  if (only && others.length === 0 && branch.id.endsWith('[*]')) return tidied(only);
  return { ...branch, children: inRanges(branch.children.map(tidied)) };
}

/** The top level of a graph's nodes, arranged by module and resource. */
export function treeOf(nodes: readonly GraphNode[]): Branch[] {
  const objects: Branch[] = [];
  const others: Branch[] = [];
  const groups = new Map<string, Branch>();
  for (const node of nodes) {
    const { id, kind, address, deposed } = node;
    if (kind === 'group') continue;
    if (address === undefined) {
      others.push({
        id,
        label: node.label.replace(/^(provider|state) /, ''),
        kind,
        nodes: [node],
        children: [],
      });
      continue;
    }
    const place = placeOf(address);
    let siblings = objects;
    for (const around of place.groups) {
      const group = groups.get(around.id) ?? { ...around, target: around.id, nodes: [], children: [] };
      if (group.nodes.push(node) === 1) siblings.push(group);
      groups.set(group.id, group);
      siblings = group.children;
    }
    const target = deposed === undefined ? address : `${address}.deposed`;
    siblings.push({ id, label: place.label, kind, target, nodes: [node], children: [] });
  }
  return [...inRanges(others), ...inRanges(objects.map(tidied))];
}

/** From the top level down to the branch with this id; empty if there is none. */
export function pathTo(branches: readonly Branch[], id: string): Branch[] {
  for (const branch of branches) {
    const below = branch.id === id ? [] : pathTo(branch.children, id);
    if (branch.id === id || below.length > 0) return [branch, ...below];
  }
  return [];
}
