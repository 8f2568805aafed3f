// How long a lock on one state takes while the server is busy with another.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Ledger, tempDir } from '../test/support/index.js';
import { Backend, settle, STATE } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { percentile } from './support/measure.js';
import { History } from './workload/history.js';

const IMPORTED_VERSIONS = 20;
const IDLE_MS = 3_000;
const LOCK_INTERVAL_MS = 20;
const ALLOWED_DELAY_MS = 100;

/**
 * Locks start at a steady rate whether or not earlier ones have been answered. One after another,
 * a long stall would count as a single slow sample.
 */
async function lockP99During(ledger: Ledger, work: () => Promise<unknown>): Promise<number> {
  const locks: Promise<number>[] = [];
  const free: Backend[] = [];
  const timer = setInterval(() => {
    const backend = free.pop() ?? Backend.of(ledger, `other-${locks.length}`);
    locks.push(backend.timeLock().finally(() => free.push(backend)));
  }, LOCK_INTERVAL_MS);
  await work().finally(() => clearInterval(timer));
  return percentile(await Promise.all(locks), 0.99);
}

export default async function* ({ sizes }: BenchOptions): AsyncIterable<Comparison> {
  const size = Math.max(...sizes);
  const history = new History(size);
  const dir = tempDir('import');
  const files = Array.from({ length: IMPORTED_VERSIONS }, (_, n) => join(dir, `${n}.tfstate`));
  for (const file of files) writeFileSync(file, history.next());

  const ledger = await Ledger.start();
  const commands = { import: ['import', '--state', STATE, ...files], rebuild: ['rebuild'] };
  for (const [name, args] of Object.entries(commands)) {
    const idle = await lockP99During(ledger, () => sleep(IDLE_MS));
    const busy = await lockP99During(ledger, () => ledger.cli.run(args).then(() => settle(ledger)));
    yield {
      what: `Lock p99 during ${name} of ${IMPORTED_VERSIONS} versions of ${count(size)} instances`,
      unit: 'ms',
      ours: busy,
      peerName: `an idle server + ${ALLOWED_DELAY_MS} ms`,
      peer: idle + ALLOWED_DELAY_MS,
      target: 1,
    };
  }
}
