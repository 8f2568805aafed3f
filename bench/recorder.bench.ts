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
  RestApi,
  restapiRequirement,
  startMoto,
  tempDir,
  type Workspace,
} from '../test/support/index.js';
import { settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';

/** The tap turns these off by itself, which would flatter it. */
const SDK_LOGS_OFF = { TF_LOG_SDK: 'off', TF_LOG_SDK_PROTO: 'off', TF_LOG_SDK_FRAMEWORK: 'off' };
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

const things = (size: number, firstColour: string): string => `resource "restapi_object" "thing" {
  count = ${size}
  path  = "/things"
  data  = jsonencode({ id = "thing-\${count.index}", colour = count.index == 0 ? "${firstColour}" : "red" })
}`;

/** Copies the one applied object, in the state and in the API, which is much quicker than applying them all. */
async function multiply(ledger: Ledger, state: string, api: RestApi, size: number): Promise<void> {
  const file = JSON.parse((await ledger.readState(state)).toString());
  const [resource] = file.resources;
  const first = JSON.stringify(resource.instances[0]);
  for (let index = 1; index < size; index++) {
    const id = `thing-${index}`;
    resource.instances.push({ ...JSON.parse(first.replaceAll('thing-0', id)), index_key: index });
    api.objects.set(id, { ...api.objects.get('thing-0'), id });
  }
  await ledger.writeState(state, JSON.stringify({ ...file, serial: file.serial + 1 }, null, 2));
  await settle(ledger, state);
}

const planBehindApi: Row = async ({ ledger, engine, env, size, rounds }) => {
  const [api, state] = [await RestApi.start(), crypto.randomUUID()];
  const files = { 'providers.tf': restapiRequirement() + api.provider(), 'main.tf': things(1, 'red') };
  const workspace = ledger.workspace(engine, state, files, env);
  await workspace.init();
  await workspace.apply();
  await multiply(ledger, state, api, size);
  workspace.write({ 'main.tf': things(size, 'blue') });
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
    // As on a machine that has run tfledger before, schemas are cached after the first round.
    const env = { ...SDK_LOGS_OFF, XDG_CACHE_HOME: tempDir('cache') };
    yield {
      ...(await measure({ ledger, engine, env, size, rounds })),
      unit: 'ms',
      peerName: `plain ${engine}`,
    };
  }
}
