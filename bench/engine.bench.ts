// Real `terraform state push` and `state pull`, beside a server that does nothing.
import { backendEnv, cleanUp, HTTP_BACKEND, Workspace } from '../test/support/index.js';
import { Backend, settle, STATE } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';
import { History } from './workload/history.js';

const PEER = 'a server that does nothing';
const TARGET = 1.1;

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  for (const workload of workloads) {
    const { size, versions, rounds } = workload;
    const history = new History(size, versions);
    const ledger = await histories.serve(workload);
    const bare = await Backend.bare();
    const ours = ledger.workspace('terraform', STATE);
    const peer = new Workspace('terraform', {
      files: { 'backend.tf': HTTP_BACKEND },
      env: backendEnv(bare.address, ''),
    });
    // On an empty state, so that `init` does not look for the real one's provider.
    for (const workspace of [ours, peer])
      await workspace.run(['init'], { env: backendEnv(bare.address, '') });
    const state = history.next();
    for (const backend of [Backend.of(ledger), bare]) await backend.timeWrite(state);
    await settle(ledger);

    const prepareNextVersion = (): void => {
      const files = { 'next.tfstate': history.next() };
      for (const workspace of [ours, peer]) workspace.write(files);
    };
    const both = (args: string[]): Record<'ours' | 'peer', () => Promise<number>> => ({
      ours: () => timeMs(() => ours.run(args)).finally(() => settle(ledger)),
      peer: () => timeMs(() => peer.run(args)),
    });
    // The engine raises the serial of what it pushes, so the next file would count as stale.
    const push = both(['state', 'push', '-force', 'next.tfstate']);
    const pushes = await interleave(rounds, push, prepareNextVersion);
    const pulls = await interleave(rounds, both(['state', 'pull']));

    const row = { unit: 'ms', peerName: PEER, target: TARGET } as const;
    yield { ...row, ...pushes, what: `terraform state push, ${count(size)} instances` };
    yield { ...row, ...pulls, what: `terraform state pull, ${count(size)} instances` };
    await cleanUp();
  }
}
