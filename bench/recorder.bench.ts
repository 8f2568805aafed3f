// A recorded plan and apply beside the engine's own, both on a running server.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { type Env, Ledger, PROJECT_ROOT, startMoto, tempDir, type Workspace } from '../test/support/index.js';
import { settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';

/** The tap turns these off by itself, which would flatter it. */
const SDK_LOGS_OFF = { TF_LOG_SDK: 'off', TF_LOG_SDK_PROTO: 'off', TF_LOG_SDK_FRAMEWORK: 'off' };
const LOCAL_RESOURCES = 1000;
const MAX_AWS_ROUNDS = 3;

const LOCAL_FILES = `resource "local_file" "f" {
  count    = ${LOCAL_RESOURCES}
  filename = "out/\${count.index}.txt"
  content  = "file \${count.index}"
}`;

type Prepare = (state: string, env: Env) => Promise<Workspace>;

/** Each sample creates everything in a new state. `init` is off the clock. */
async function compare(
  ledger: Ledger,
  rounds: number,
  prepare: Prepare,
): Promise<{ ours: number; peer: number }> {
  // As on a machine that has run tfledger before, schemas are cached after the first round.
  const env = { ...SDK_LOGS_OFF, XDG_CACHE_HOME: tempDir('cache') };
  const sample = (apply: (workspace: Workspace) => Promise<unknown>) => async (): Promise<number> => {
    const state = crypto.randomUUID();
    const workspace = await prepare(state, env);
    await workspace.init();
    return timeMs(() => apply(workspace)).finally(() => settle(ledger, state));
  };
  return interleave(rounds, {
    ours: sample((workspace) => ledger.cliIn(workspace).run(['apply', '-auto-approve'])),
    peer: sample((workspace) => workspace.apply()),
  });
}

export default async function* ({ rounds }: BenchOptions): AsyncIterable<Comparison> {
  const ledger = await Ledger.start();
  for (const engine of ['terraform', 'tofu'] as const) {
    const times = await compare(ledger, rounds, async (state, env) =>
      ledger.workspace(engine, state, { 'main.tf': LOCAL_FILES }, env),
    );
    const what = `plan and apply, ${count(LOCAL_RESOURCES)} local files`;
    yield { ...times, what, unit: 'ms', peerName: `${engine} apply`, target: 1.25 };
  }

  const moto = await startMoto();
  const times = await compare(ledger, Math.min(rounds, MAX_AWS_ROUNDS), async (state, env) => {
    await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' });
    const workspace = ledger.workspace('terraform', state, { 'backend.tf': '' }, { ...env, ...moto.env });
    cpSync(join(PROJECT_ROOT, 'test/fixtures/aws'), workspace.dir, { recursive: true });
    return workspace;
  });
  yield {
    ...times,
    what: 'plan and apply, the AWS stack on moto',
    unit: 'ms',
    peerName: 'terraform apply',
    target: 1.05,
  };
}
