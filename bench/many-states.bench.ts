// Whether the server's memory stops growing as it serves more states.
import { Ledger } from '../test/support/index.js';
import { Backend, settle } from './support/backend.js';
import { type Comparison, count } from './support/benchmark.js';
import { peakMegabytes } from './support/memory.js';
import { History } from './workload/history.js';

/** Half as many already fill the server's cache of files. */
const MANY_STATES = 120;
const INSTANCES_IN_EACH = 1_000;

export default async function* (): AsyncIterable<Comparison> {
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
