// How much the command line adds to starting Node.
import { Program } from '../test/support/index.js';
import type { BenchOptions, Comparison } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';

export default async function* ({ workloads, histories, rounds }: BenchOptions): AsyncIterable<Comparison> {
  const { cli } = await histories.serve(workloads[0]);
  const node = new Program([process.execPath]);
  const times = await interleave(rounds * 3, {
    ours: () => timeMs(() => cli.run(['states'])),
    peer: () => timeMs(() => node.run(['-e', '0'])),
  });
  yield { ...times, what: '`tfledger states`', unit: 'ms', peerName: '`node -e 0`', target: 4 };
}
