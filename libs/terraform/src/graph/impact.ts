import { LedgerError } from '#core';
import { dependencyOrder } from './algorithms/components.js';
import { reach, restrictedTo, reversed } from './algorithms/edges.js';
import type { ImpactedObject, ImpactEffect } from './model.js';
import { printCycle, type ResourceGraph } from './resource-graph.js';

/** What replacing the selected objects can touch, each after those it depends on. Fails on a cycle among them. */
export function impactOf(graph: ResourceGraph, selected: readonly number[]): ImpactedObject[] {
  const affected = reach(reversed(graph.edges), selected);
  const ordering = dependencyOrder(restrictedTo(graph.edges, affected));
  if ('cycle' in ordering) {
    const cycle = printCycle(graph.describe(ordering.cycle));
    throw new LedgerError(
      'conflict',
      'dependency_cycle',
      `There is no order, because of a dependency cycle: ${cycle}.`,
      {
        remedy: 'A failed apply can leave one behind. Fix its cause and apply again, or roll the state back.',
      },
    );
  }
  const order = ordering.order.filter((node) => affected.has(node) && !graph.isHub(node));

  // An object that must outlive its replacement needs all that it depends on to do the same.
  const createsFirst = reach(
    graph.edges,
    order.filter((node) => graph.objects[node]?.createBeforeDestroy),
  );
  const isData = (node: number): boolean => graph.addresses[node]?.mode === 'data';
  const isDeposed = (node: number): boolean => graph.objects[node]?.deposed !== undefined;
  const destroyed = order.filter((node) => !isData(node)).reverse();
  let step = 0;
  const numbered = (nodes: number[]): Map<number, number> => new Map(nodes.map((node) => [node, ++step]));
  const destroyedEarly = numbered(destroyed.filter((node) => !createsFirst.has(node)));
  const created = numbered(order.filter((node) => !isDeposed(node)));
  const destroyedLate = numbered(destroyed.filter((node) => createsFirst.has(node)));

  const chosen = new Set(selected);
  const effectOn = (node: number): ImpactEffect => {
    if (isData(node)) return 'read';
    if (isDeposed(node)) return 'destroy';
    return chosen.has(node) ? 'replace' : 'unknown';
  };
  return order.map((node) => ({
    address: graph.objects[node]?.address ?? '',
    deposed: graph.objects[node]?.deposed,
    selected: chosen.has(node),
    effect: effectOn(node),
    createBeforeDestroy: destroyedLate.has(node),
    destroyStep: destroyedEarly.get(node) ?? destroyedLate.get(node),
    createStep: created.get(node),
  }));
}
