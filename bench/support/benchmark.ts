import type { Histories } from './histories.js';

export interface Workload {
  /** Instances in the state. */
  size: number;
  /** How many versions make its history. */
  versions: number;
  /** How often to repeat a measurement. */
  rounds: number;
}

export interface BenchOptions {
  /** Smallest first. */
  workloads: [Workload, ...Workload[]];
  histories: Histories;
  /** How often to repeat a measurement that has no workload. */
  rounds: number;
  /** How many states to mirror, or to query. */
  states?: number;
  /** Words that pick some of the recorder's rows, such as `api` and `tofu`. */
  only: string[];
}

/** One figure beside its peer's, from the same run. */
export interface Comparison {
  what: string;
  unit: 'ms' | 'kB' | 'MB' | 'states' | 'calls';
  ours: number;
  peerName: string;
  peer: number;
  /** The highest ratio of `ours` to `peer` that is aimed for. */
  target?: number;
}

/** The default export of each `NAME.bench.ts`. */
export type Benchmark = (options: BenchOptions) => AsyncIterable<Comparison>;

export const MB = 1e6;

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function describe({ size, versions }: Pick<Workload, 'size' | 'versions'>): string {
  return `${count(versions)} versions of ${count(size)} instances`;
}
