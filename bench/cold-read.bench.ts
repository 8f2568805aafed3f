// Reading a version that a freshly started server has never seen.
import { cleanUp } from '../test/support/index.js';
import { ledgerWith, timeColdRead } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave } from './support/measure.js';
import { History } from './workload/history.js';

export default async function* ({ sizes, versions, rounds }: BenchOptions): AsyncIterable<Comparison> {
  for (const size of sizes) {
    const ledger = await ledgerWith(new History(size), versions);
    const old = [0, 0.25, 0.5, 0.75, 0.98].map((part) => Math.max(1, Math.floor(part * versions)));
    const readers = [versions, ...old].map((version) => [version, () => timeColdRead(ledger, version)]);
    const reads = await interleave<string>(rounds, Object.fromEntries(readers));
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
