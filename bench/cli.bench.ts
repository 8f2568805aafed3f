// How much the command line adds to starting Node.
import { Program } from '../test/support/index.js';
import { ledgerWith } from './support/backend.js';
import type { BenchOptions, Comparison } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';
import { History } from './workload/history.js';

export default async function* ({ sizes, rounds }: BenchOptions): AsyncIterable<Comparison> {
  const { cli } = await ledgerWith(new History(Math.min(...sizes)), 1);
  const node = new Program([process.execPath]);
  const times = await interleave(rounds * 3, {
    ours: () => timeMs(() => cli.run(['states'])),
    peer: () => timeMs(() => node.run(['-e', '0'])),
  });
  yield { ...times, what: '`tfledger states`', unit: 'ms', peerName: '`node -e 0`', target: 4 };
}
