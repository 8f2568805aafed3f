// The server's peak memory while it writes and reads a history.
import { cleanUp } from '../test/support/index.js';
import { type BenchOptions, type Comparison, describe, MB } from './support/benchmark.js';
import { peakMegabytes } from './support/memory.js';

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  for (const workload of workloads) {
    const { peak, stateBytes } = await histories.write(workload, (ledger, state) => ({
      peak: peakMegabytes(ledger),
      stateBytes: state.length,
    }));
    yield {
      what: `Peak memory, writing and reading ${describe(workload)}`,
      unit: 'MB',
      ours: peak,
      peerName: '8 × the state + 200 MB',
      peer: (8 * stateBytes) / MB + 200,
      target: 1,
    };
    await cleanUp();
  }
}
