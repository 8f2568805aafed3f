import { getOrAdd } from '#core';
import type { Edges } from './edges.js';

/** Something that depends on whole groups, by name, and belongs to some. */
export interface Member {
  readonly groups: readonly string[];
  readonly dependsOn: readonly string[];
}

export interface Expansion {
  /** The members keep their positions as numbers; the hubs follow them. */
  readonly edges: Edges;
  /** The group that each hub stands for. */
  readonly hubs: readonly string[];
  /** Dependencies on groups that have no member. */
  readonly dangling: readonly { readonly member: number; readonly group: string }[];
}

/** A group of several members becomes one hub, so m dependants of n members need m + n edges, not m × n. */
export function expand(members: readonly Member[]): Expansion {
  const groups = new Map<string, number[]>();
  members.forEach((member, node) => {
    for (const group of member.groups) getOrAdd(groups, group, () => []).push(node);
  });

  const hubs = new Map<string, number>();
  const nodeOf = (group: string): number | undefined => {
    const nodes = groups.get(group) ?? [];
    return nodes.length < 2 ? nodes[0] : getOrAdd(hubs, group, () => members.length + hubs.size);
  };
  const dangling: { member: number; group: string }[] = [];
  const edges = members.map(({ dependsOn }, member) => {
    const targets = new Set<number>();
    for (const group of dependsOn) {
      const target = nodeOf(group);
      if (target === undefined) dangling.push({ member, group });
      else targets.add(target);
    }
    return [...targets];
  });
  const names = [...hubs.keys()];
  return { edges: [...edges, ...names.map((group) => groups.get(group) ?? [])], hubs: names, dangling };
}
