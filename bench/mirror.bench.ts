// Mirroring a bucket, beside only downloading it.
import { appendFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Env, type Finished, Ledger, Program, requireTool, tempDir } from '../test/support/index.js';
import { settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count, MB } from './support/benchmark.js';
import { timeMs } from './support/measure.js';
import { peakMegabytes } from './support/memory.js';
import { History } from './workload/history.js';
import { uuid } from './workload/resources.js';

const BUCKET = 'estate';
const STATES = 400;
const VERSIONS = 50;
/** The command's default. */
const CONCURRENCY = '16';
/** States have from 5 to 35 instances. */
const sizeOf = (state: number): number => 5 + ((state * 7) % 31);

const support = (name: string): string => fileURLToPath(new URL(`support/${name}`, import.meta.url));
const nameOf = (state: number): string => `stack${state}`;

/** Resolves with the SDK's environment. */
async function seededBucket(states: number): Promise<Env> {
  const home = tempDir('moto');
  const file = join(home, 'objects');
  for (let state = 0; state < states; state++) {
    const parts = [...new History(sizeOf(state)).take(VERSIONS)].map((version) => {
      const text = version.toString().replace(/(?<="lineage": ")[^"]+/, uuid(nameOf(state)));
      return `${nameOf(state)}/terraform.tfstate ${Buffer.byteLength(text)}\n${text}`;
    });
    appendFileSync(file, parts.join(''));
  }
  const offline = { HOME: home, AWS_EC2_METADATA_DISABLED: 'true' };
  const python = new Program([join(dirname(requireTool('moto_server')), 'python')], { env: offline });
  const moto = python.spawn([support('seeded-moto.py'), BUCKET, file], { server: true });
  const [, url] = await moto.waitForOutput(/Running on (http:\/\/127\.0\.0\.1:\d+)\D/);
  rmSync(file);
  return {
    ...offline,
    AWS_ENDPOINT_URL: url,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'fake',
    AWS_SECRET_ACCESS_KEY: 'fake',
    NODE_OPTIONS: `--import=${new URL('support/report-peak.js', import.meta.url).href}`,
  };
}

async function timed(run: () => Promise<Finished>): Promise<{ ms: number; peak: number; stdout: string }> {
  let finished!: Finished;
  const ms = await timeMs(async () => (finished = await run()));
  const peak = (Number(/^peak kB: (\d+)$/m.exec(finished.stderr)![1]) * 1024) / MB;
  return { ms, peak, stdout: finished.stdout };
}

export default async function* ({ states = STATES }: BenchOptions): AsyncIterable<Comparison> {
  const [env, ledger] = await Promise.all([seededBucket(states), Ledger.start()]);
  const node = new Program([process.execPath], { env });
  const sdk = await timed(() => node.run([support('download-bucket.js'), BUCKET, CONCURRENCY]));
  const args = ['mirror', `s3://${BUCKET}`, '--concurrency', CONCURRENCY, '--json'];
  const mirror = await timed(() => ledger.cli.run(args, { env }));
  const settling = await timeMs(async () => {
    for (let state = 0; state < states; state++) await settle(ledger, nameOf(state));
  });
  const added = (JSON.parse(mirror.stdout) as { added: number }[]).reduce((sum, one) => sum + one.added, 0);
  if (added !== states * VERSIONS || Number(sdk.stdout) !== added)
    throw new Error(`${added} versions were mirrored, and ${sdk.stdout.trim()} downloaded`);
  const again = await timed(() => ledger.cli.run(args, { env }));

  const estate = `${count(states)} states of ${VERSIONS} versions`;
  const time = { unit: 'ms', peerName: 'downloading them with the SDK', peer: sdk.ms } as const;
  yield { what: `Mirroring ${estate}`, ours: mirror.ms, ...time, target: 2 };
  yield { what: 'The same, until every query is answered at once', ours: mirror.ms + settling, ...time };
  yield { what: 'Mirroring them again, with nothing new', ours: again.ms, ...time };
  const memory = { unit: 'MB', peerName: 'the SDK, keeping nothing', peer: sdk.peak } as const;
  yield { what: 'Peak memory of the command', ours: mirror.peak, ...memory };
  yield { what: 'Peak memory of the server', ours: peakMegabytes(ledger), ...memory };
}
