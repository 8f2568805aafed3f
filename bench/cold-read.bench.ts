// Reading a version that a freshly started server has never seen.
import { cleanUp } from '../test/support/index.js';
import { timeColdRead } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave } from './support/measure.js';

/** Of 100 versions, the 32nd, 64th and 96th end the longest chains of manifests. */
const PLACES_IN_HISTORY = [0, 0.32, 0.5, 0.64, 0.96];

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  for (const workload of workloads) {
    const { size, versions, rounds } = workload;
    const ledger = await histories.serve(workload);
    const old = [...new Set(PLACES_IN_HISTORY.map((part) => Math.max(1, Math.floor(part * versions))))];
    const readers = [versions, ...old].map((version) => [version, () => timeColdRead(ledger, version)]);
    // Half the rounds, since every sample costs a restart.
    const reads = await interleave<string>(Math.max(1, Math.floor(rounds / 2)), Object.fromEntries(readers));
    yield {
      what: `Cold read, the slowest of versions ${old.join(', ')}; ${count(size)} instances`,
      unit: 'ms',
      ours: Math.max(...old.map((version) => reads[version]!)),
      peerName: 'the current version, cold',
      peer: reads[versions]!,
      target: 2,
    };
    await cleanUp();
  }
}
