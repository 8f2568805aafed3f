export interface BenchOptions {
  /** The sizes of state to measure, in instances. */
  sizes: number[];
  /** How many versions make a history. */
  versions: number;
  /** How often to repeat a measurement that has no history to follow. */
  rounds: number;
}

/** One figure beside its peer's, from the same run. */
export interface Comparison {
  what: string;
  unit: 'ms' | 'MB';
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
