// A recorded plan or apply beside the engine's own, both on a running server.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Engine,
  ENGINES,
  type Env,
  type Finished,
  Ledger,
  PROJECT_ROOT,
  startMoto,
  type Workspace,
} from '../test/support/index.js';
import { settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';
import { engineEnv, oneEditAmong } from './support/one-edit.js';

const API_DELAY_MS = 200;
/** For the rows whose samples take half a minute or more. */
const MAX_SLOW_ROUNDS = 3;

interface Setting {
  ledger: Ledger;
  engine: Engine;
  env: Env;
  size: number;
  rounds: number;
}

type Row = (setting: Setting) => Promise<Omit<Comparison, 'unit' | 'peerName'>>;

/** Each sample creates everything in a new state. `init` is off the clock. */
function compareApplies(
  ledger: Ledger,
  rounds: number,
  prepare: (state: string) => Promise<Workspace>,
): Promise<{ ours: number; peer: number }> {
  const sample = (apply: (workspace: Workspace) => Promise<unknown>) => async (): Promise<number> => {
    const state = crypto.randomUUID();
    const workspace = await prepare(state);
    await workspace.init();
    return timeMs(() => apply(workspace)).finally(() => settle(ledger, state));
  };
  return interleave(rounds, {
    ours: sample((workspace) => ledger.cliIn(workspace).run(['apply', '-auto-approve'])),
    peer: sample((workspace) => workspace.apply()),
  });
}

const planBehindApi: Row = async ({ ledger, engine, env, size, rounds }) => {
  const { api, state, workspace } = await oneEditAmong(size, ledger, engine, env);
  api.delay({}, API_DELAY_MS);

  const sample = (plan: () => Promise<Finished>) => async (): Promise<number> => {
    api.requests.length = 0;
    const ms = await timeMs(async () =>
      assert.match((await plan()).stdout, /0 to add, 1 to change, 0 to destroy/),
    );
    assert.equal(api.requests.length, size, 'A plan must read each object once.');
    await settle(ledger, state);
    return ms;
  };
  const times = await interleave(Math.min(rounds, MAX_SLOW_ROUNDS), {
    ours: sample(() => ledger.cliIn(workspace).run(['plan'])),
    peer: sample(() => workspace.run(['plan', '-input=false'])),
  });
  return { ...times, what: `plan, ${count(size)} objects behind an API of ${API_DELAY_MS} ms`, target: 1.15 };
};

const applyAwsStack: Row = async ({ ledger, engine, env, rounds }) => {
  const moto = await startMoto();
  const times = await compareApplies(ledger, Math.min(rounds, MAX_SLOW_ROUNDS), async (state) => {
    await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' });
    const workspace = ledger.workspace(engine, state, { 'backend.tf': '' }, { ...env, ...moto.env });
    cpSync(join(PROJECT_ROOT, 'test/fixtures/aws'), workspace.dir, { recursive: true });
    return workspace;
  });
  return { ...times, what: 'plan and apply, the AWS stack on moto', target: 1.1 };
};

/** The worst case: the provider does almost nothing, so nothing hides the recorder's work. */
const applyLocalFiles: Row = async ({ ledger, engine, env, size, rounds }) => {
  const main = `resource "local_file" "f" {
    count    = ${size}
    filename = "out/\${count.index}.txt"
    content  = "file \${count.index}"
  }`;
  const times = await compareApplies(ledger, rounds, async (state) =>
    ledger.workspace(engine, state, { 'main.tf': main }, env),
  );
  return { ...times, what: `plan and apply, ${count(size)} local files` };
};

const ROWS: { name: string; engines: readonly Engine[]; measure: Row }[] = [
  { name: 'api', engines: ENGINES, measure: planBehindApi },
  { name: 'aws', engines: ['terraform'], measure: applyAwsStack },
  { name: 'local', engines: ENGINES, measure: applyLocalFiles },
];

export default async function* ({
  workloads: [{ size }],
  rounds,
  only,
}: BenchOptions): AsyncIterable<Comparison> {
  const chosen = ROWS.flatMap((row) => row.engines.map((engine) => ({ ...row, engine }))).filter(
    ({ name, engine }) => only.every((word) => word === name || word === engine),
  );
  assert(
    chosen.length > 0,
    `No row fits all of: ${only.join(', ')}. Name one row, one engine, or one of each.`,
  );
  const ledger = await Ledger.start();
  for (const { engine, measure } of chosen) {
    const env = engineEnv();
    yield {
      ...(await measure({ ledger, engine, env, size, rounds })),
      unit: 'ms',
      peerName: `plain ${engine}`,
    };
  }
}
