// A whole organisation: whether one state's size stays its own, and what routine runs cost.
import backend from './backend.bench.js';
import { amongManyStates } from './support/among-many.js';
import type { BenchOptions, Comparison } from './support/benchmark.js';
import { besideLargeState } from './support/beside-large.js';
import { routineRunCosts } from './support/routine-runs.js';

async function* durableWrite(options: BenchOptions): AsyncIterable<Comparison> {
  for await (const row of backend({ ...options, workloads: [options.workloads[0]] }))
    if (row.peerName === 'PostgreSQL overwrite') yield row;
}

export const PARTS: Record<string, (options: BenchOptions) => AsyncIterable<Comparison>> = {
  runs: routineRunCosts,
  large: ({ workloads }) => besideLargeState(workloads.at(-1)!.size),
  many: amongManyStates,
  write: durableWrite,
};

export default async function* (options: BenchOptions): AsyncIterable<Comparison> {
  const chosen = options.only.filter((word) => word in PARTS);
  for (const name of chosen.length > 0 ? chosen : Object.keys(PARTS)) yield* PARTS[name]!(options);
}
