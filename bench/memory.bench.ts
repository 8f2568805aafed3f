// The server's peak resident memory, as Linux reports it.
import { readFileSync } from 'node:fs';
import { cleanUp, Ledger } from '../test/support/index.js';
import { Backend, settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count, MB } from './support/benchmark.js';
import { History } from './workload/history.js';

const MANY_STATES = 200;
const INSTANCES_IN_EACH = 1_000;

function peakMegabytes(ledger: Ledger): number {
  const status = readFileSync(`/proc/${ledger.process.pid}/status`, 'utf8');
  return (Number(/VmHWM:\s*(\d+) kB/.exec(status)![1]) * 1024) / MB;
}

async function writeAndRead(backend: Backend, state: Buffer): Promise<void> {
  await backend.timeWrite(state);
  await backend.timeRead(state);
}

export default async function* ({ sizes, versions }: BenchOptions): AsyncIterable<Comparison> {
  for (const size of sizes) {
    const ledger = await Ledger.start();
    let stateBytes = 0;
    for (const state of new History(size).take(versions)) {
      await writeAndRead(Backend.of(ledger), state);
      stateBytes = state.length;
    }
    await settle(ledger);
    yield {
      what: `Peak memory, ${versions} writes and reads of ${count(size)} instances`,
      unit: 'MB',
      ours: peakMegabytes(ledger),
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
    await writeAndRead(Backend.of(ledger, `state-${n}`), state);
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
