// How long a lock on one state takes while the server is busy with another.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanUp, Ledger, tempDir, waitFor } from '../test/support/index.js';
import { Backend, settle, STATE } from './support/backend.js';
import { type BenchOptions, type Comparison, describe } from './support/benchmark.js';
import { p99During, p99WhenIdle, withOwn } from './support/probes.js';
import { History } from './workload/history.js';

const IMPORTED_VERSIONS = 20;
const CHECKING_TIMEOUT_MS = 1_800_000;
const LOCK_INTERVAL_MS = 20;
const ALLOWED_DELAY_MS = 100;

function lockProbe(ledger: Ledger): () => Promise<number> {
  return withOwn(
    (count) => Backend.of(ledger, `other-${count}`),
    (backend) => backend.timeLock(),
  );
}

/** Starts an import, and resolves once the CLI has checked its files, during which the server is idle. */
async function startImport(ledger: Ledger, files: string[]): Promise<{ finished: Promise<unknown> }> {
  const finished = ledger.cli.run(['import', '--state', STATE, ...files]);
  const uploading = async (): Promise<boolean> =>
    /^tfledger_upload_bytes [1-9]/m.test((await ledger.download('/metrics')).toString());
  let ended = false;
  const watching = waitFor('the first upload', async () => ended || uploading(), CHECKING_TIMEOUT_MS);
  await Promise.race([watching, finished.finally(() => (ended = true))]);
  return { finished };
}

export default async function* ({ workloads }: BenchOptions): AsyncIterable<Comparison> {
  for (const { size, versions } of workloads.length > 1 ? workloads.slice(1) : workloads) {
    const history = new History(size);
    const dir = tempDir('import');
    const files = Array.from({ length: Math.min(versions, IMPORTED_VERSIONS) }, (_, n) =>
      join(dir, `${n}.tfstate`),
    );
    for (const file of files) writeFileSync(file, history.next(), { flush: true });

    const ledger = await Ledger.start();
    const idle = await p99WhenIdle(LOCK_INTERVAL_MS, lockProbe(ledger));
    const during = async (name: string, work: Promise<unknown>): Promise<Comparison> => ({
      what: `Lock p99 during ${name} of ${describe({ size, versions: files.length })}`,
      unit: 'ms',
      ours: await p99During(
        work.then(() => settle(ledger)),
        LOCK_INTERVAL_MS,
        lockProbe(ledger),
      ),
      peerName: `an idle server + ${ALLOWED_DELAY_MS} ms`,
      peer: idle + ALLOWED_DELAY_MS,
      target: 1,
    });
    yield await during('import', (await startImport(ledger, files)).finished);
    yield await during('rebuild', ledger.cli.run(['rebuild']));
    await cleanUp();
  }
}
