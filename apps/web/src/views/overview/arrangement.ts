import type { StateOverview } from '#client';
import { urgencyOf } from './concerns.js';

function instant(time: string | undefined): number {
  return time ? Date.parse(time) : 0;
}

/** The highest comes first. States that are equal stay in the order of their names. */
const MEASURES = {
  name: () => 0,
  run: ({ lastRun }) => instant(lastRun?.startedAt),
  attention: urgencyOf,
  objects: ({ objects }) => objects ?? -1,
  written: ({ updatedAt }) => instant(updatedAt),
} satisfies Record<string, (state: StateOverview) => number>;

export type Sort = keyof typeof MEASURES;

export function sortNamed(name: string | undefined): Sort {
  return name !== undefined && Object.hasOwn(MEASURES, name) ? (name as Sort) : 'name';
}

export function sorted(states: readonly StateOverview[], sort: Sort, reversed: boolean): StateOverview[] {
  const measure: (state: StateOverview) => number = MEASURES[sort];
  const inOrder = states.toSorted((a, b) => measure(b) - measure(a));
  return reversed ? inOrder.reverse() : inOrder;
}

/** By the first `depth` folders of their names, such as `prod/eu/`. A group stands where its first state did. */
export function grouped(states: readonly StateOverview[], depth: number): [string, StateOverview[]][] {
  const groups = new Map<string, StateOverview[]>();
  for (const state of states) {
    const folders = state.name.split('/').slice(0, -1).slice(0, depth);
    const prefix = folders.map((folder) => `${folder}/`).join('');
    const group = groups.get(prefix) ?? [];
    group.push(state);
    groups.set(prefix, group);
  }
  return [...groups];
}
