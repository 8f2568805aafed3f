import { parseAddress, printConfigAddress, printModulePath, type Address } from '../addresses/address.js';
import { readRelations, type Relations } from '../state/read-object.js';
import { objectName, type ReadableState } from '../state/scanned-state.js';
import { findCycles, type Cycle } from './algorithms/components.js';
import type { Edges } from './algorithms/edges.js';
import { expand } from './algorithms/expand.js';
import type { DanglingEdge, GraphCycle } from './model.js';

export interface GraphObject extends Relations {
  readonly address: string;
  readonly deposed?: string;
  readonly tainted: boolean;
  readonly provider: string;
}

/** The objects of one version and what they depend on. Node `n` is `objects[n]`; later nodes are hubs. */
export class ResourceGraph {
  readonly addresses: readonly Address[];
  readonly edges: Edges;
  readonly hubs: readonly string[];
  readonly dangling: readonly DanglingEdge[];
  readonly cycles: readonly Cycle[];

  constructor(readonly objects: readonly GraphObject[]) {
    this.addresses = objects.map((object) => parseAddress(object.address));
    const { edges, hubs, dangling } = expand(
      this.addresses.map((address, node) => ({
        groups: groupsOf(address),
        dependsOn: objects[node]?.dependencies ?? [],
      })),
    );
    this.edges = edges;
    this.hubs = hubs;
    this.dangling = dangling.map(({ member, group }) => ({ from: this.idOf(member), dependency: group }));
    this.cycles = findCycles(edges);
  }

  static of(state: ReadableState): ResourceGraph {
    return new ResourceGraph(
      state.entries.map((entry) => {
        const { address, deposed, tainted, provider } = entry;
        return { address, deposed, tainted, provider, ...readRelations(state, entry) };
      }),
    );
  }

  isHub(node: number): boolean {
    return node >= this.objects.length && node < this.edges.length;
  }

  idOf(node: number): string {
    const object = this.objects[node];
    return object ? objectName(object) : `${this.hubs[node - this.objects.length]}[*]`;
  }

  describe({ path, others }: Cycle): GraphCycle {
    const ids = (nodes: number[]): string[] =>
      nodes.filter((node) => !this.isHub(node)).map((node) => this.idOf(node));
    return { members: ids(path), others: ids(others) };
  }
}

/** The names by which others can depend on an object: its resource and, in old states, each module around it. */
function groupsOf(address: Address): string[] {
  const modules = address.module.map(({ name }) => ({ name }));
  return [
    printConfigAddress(address),
    ...modules.map((_, depth) => printModulePath(modules.slice(0, depth + 1))),
  ];
}

const MAX_PRINTED_MEMBERS = 50;

export function printCycle({ members }: GraphCycle): string {
  const omitted = members.length - MAX_PRINTED_MEMBERS;
  const rest = omitted > 0 ? [`(${omitted} more)`] : [];
  return [...members.slice(0, MAX_PRINTED_MEMBERS), ...rest, members[0]].join(' -> ');
}
