// The server's peak resident memory, as Linux reports it.
import { readFileSync } from 'node:fs';
import { cleanUp, Ledger } from '../test/support/index.js';
import { Backend, settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count, describe, MB } from './support/benchmark.js';
import { History } from './workload/history.js';

/** Half as many already fill the server's cache of files. */
const MANY_STATES = 120;
const INSTANCES_IN_EACH = 1_000;

function peakMegabytes(ledger: Ledger): number {
  const status = readFileSync(`/proc/${ledger.process.pid}/status`, 'utf8');
  return (Number(/VmHWM:\s*(\d+) kB/.exec(status)![1]) * 1024) / MB;
}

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

  const ledger = await Ledger.start();
  const state = new History(INSTANCES_IN_EACH).next();
  const peaks = [];
  for (let n = 1; n <= MANY_STATES; n++) {
    const backend = Backend.of(ledger, `state-${n}`);
    await backend.timeWrite(state);
    await backend.timeRead(state);
    await settle(ledger, `state-${n}`);
    peaks.push(peakMegabytes(ledger));
  }
  yield {
    what: `Peak memory, ${MANY_STATES} states of ${count(INSTANCES_IN_EACH)} instances`,
    unit: 'MB',
    ours: peaks.at(-1)!,
    peerName: `after ${MANY_STATES / 2} states`,
    peer: peaks[MANY_STATES / 2 - 1]!,
  };
}
