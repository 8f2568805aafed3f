// A quick plan beside the engine's own plan, and beside its plan without a refresh.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { AwsGate } from '../test/support/aws-gate.js';
import {
  type Engine,
  ENGINES,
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

const API_DELAY_MS = 500;
/** The targets are set for this many objects. */
const TARGET_SIZE = 1000;
/** The engine's own plan then takes over eight minutes. */
const MAX_SIZE = 10_000;

interface Stack {
  what: string;
  ledger: Ledger;
  state: string;
  workspace: Workspace;
  /** The API's log, which a sample empties. */
  requests: unknown[];
  rounds: number;
  hasTargets?: boolean;
}

async function* compare({
  what,
  ledger,
  state,
  workspace,
  requests,
  rounds,
  hasTargets,
}: Stack): AsyncIterable<Comparison> {
  const calls: Record<string, number> = {};
  const sample = (name: string, plan: () => Promise<Finished>) => async (): Promise<number> => {
    requests.length = 0;
    const ms = await timeMs(async () =>
      assert.match((await plan()).stdout, /0 to add, 1 to change, 0 to destroy/),
    );
    calls[name] = requests.length;
    await settle(ledger, state);
    return ms;
  };
  // The whole plan mostly waits for the API, and so hardly varies.
  const whole = await sample('whole', () => workspace.run(['plan', '-input=false']))();
  const { ours, unrefreshed } = await interleave(rounds, {
    ours: sample('ours', () => ledger.cliIn(workspace).run(['plan', '--quick'])),
    unrefreshed: sample('unrefreshed', () => workspace.run(['plan', '-input=false', '-refresh=false'])),
  });
  const peerName = `${workspace.engine} plan`;
  yield { what, unit: 'ms', ours, peerName, peer: whole, target: hasTargets ? 0.25 : undefined };
  yield {
    what,
    unit: 'ms',
    ours,
    peerName: `${peerName} -refresh=false`,
    peer: unrefreshed,
    target: hasTargets ? 1.5 : undefined,
  };
  yield { what, unit: 'calls', ours: calls.ours!, peerName, peer: calls.whole! };
}

async function behindApi(ledger: Ledger, engine: Engine, size: number, rounds: number): Promise<Stack> {
  const { api, state, workspace } = await oneEditAmong(size, ledger, engine, engineEnv());
  api.delay({}, API_DELAY_MS);
  const what = `One edit among ${count(size)} objects behind an API of ${API_DELAY_MS} ms`;
  return { what, ledger, state, workspace, requests: api.requests, rounds, hasTargets: size === TARGET_SIZE };
}

async function awsStack(ledger: Ledger, engine: Engine, rounds: number): Promise<Stack> {
  const [moto, state] = [await startMoto(), crypto.randomUUID()];
  const gate = await AwsGate.start(moto.url);
  const env = { ...engineEnv(), ...moto.env, AWS_ENDPOINT_URL: gate.url };
  const workspace = ledger.workspace(engine, state, { 'backend.tf': '' }, env);
  cpSync(join(PROJECT_ROOT, 'test/fixtures/aws'), workspace.dir, { recursive: true });
  await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
  // As in a stack that has been applied before, the state then has what the API filled in.
  await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
  workspace.write({ 'edit.auto.tfvars': 'admin_cidr = "10.8.0.0/24"' });
  return {
    what: 'One rule of a security group in the AWS stack on moto',
    ledger,
    state,
    workspace,
    requests: gate.actions,
    rounds,
  };
}

export default async function* ({ workloads, rounds, only }: BenchOptions): AsyncIterable<Comparison> {
  const isChosen = (name: string, engine: Engine): boolean =>
    only.every((word) => word === name || word === engine);
  const ledger = await Ledger.start();
  for (const { size } of workloads.filter((workload) => workload.size <= MAX_SIZE)) {
    for (const engine of ENGINES.filter((one) => isChosen('api', one)))
      yield* compare(
        await behindApi(ledger, engine, size, size > TARGET_SIZE ? Math.min(rounds, 3) : rounds),
      );
  }
  if (isChosen('aws', 'terraform')) yield* compare(await awsStack(ledger, 'terraform', rounds));
}
