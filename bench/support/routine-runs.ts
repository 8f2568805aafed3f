// What a drift check or a plan that finds nothing costs: in the log, and on a server that has never seen it.
import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { runsFeature, runsOf } from '#features/runs';
import { DEFAULT_LIMITS, Ledger as OpenLedger, openEventStore } from '#store';
import { aroundTimestamp } from '#terraform';
import { ENGINES, Ledger, tempDir } from '../../test/support/index.js';
import { settle } from './backend.js';
import type { BenchOptions, Comparison } from './benchmark.js';
import { interleave, percentile, timeMs } from './measure.js';
import { ALLOWANCE_BYTES, ROUTINE_COMMANDS, ROUTINE_RESOURCES, RoutineEstate } from './routine-estate.js';
import { overhear, type Sent, sendAgain } from './sent-run.js';

const KB = 1000;
const MAX_ROUNDS = 3;
/** Enough to stand out from the noise in a server's start. Half are checks and half are plans. */
const MORE_RUNS = 200;

function growth(what: string, bytes: number, target?: number): Comparison {
  return {
    what,
    unit: 'kB',
    ours: bytes / KB,
    peerName: 'the allowance',
    peer: ALLOWANCE_BYTES / KB,
    target,
  };
}

async function* growthRows(estate: RoutineEstate, rounds: number): AsyncIterable<Comparison> {
  const setting = `${ROUTINE_RESOURCES} resources, ${estate.workspace.engine}`;
  yield growth(`Log growth, a state's first check; ${setting}`, await estate.cost('check'));
  await estate.cost('plan');
  const { check, plan } = await interleave(rounds, {
    check: () => estate.cost('check'),
    plan: () => estate.cost('plan'),
  });
  yield growth(`Log growth, a check that finds nothing; ${setting}`, check, 1);
  yield growth(`Log growth, a plan with no changes; ${setting}`, plan, 1);
}

/** The log alone, as a new replica finds it. */
async function copyOfLog(ledger: Ledger): Promise<string> {
  await ledger.kill('SIGTERM');
  const copy = copyOf(ledger.dataDir);
  await ledger.restart();
  return copy;
}

function copyOf(directory: string): string {
  const copy = tempDir('replica');
  const filter = (path: string): boolean => !/^(read-models|reactors$|server\.json$)/.test(basename(path));
  cpSync(directory, copy, { recursive: true, filter });
  return copy;
}

async function timeReplica({ ledger, state }: RoutineEstate, log: string): Promise<number> {
  const env = { ...ledger.env, TFLEDGER_DATA: copyOf(log) };
  let replica!: Ledger;
  const ms = await timeMs(async () => settle((replica = await Ledger.start(env)), state));
  await replica.kill();
  return ms;
}

/** With nothing cached but the compiled code. */
async function timeFullRead({ env }: Ledger, dataDirectory: string, id: string): Promise<number> {
  const store = await openEventStore({ dataDirectory });
  const runs = runsOf(
    await OpenLedger.open({
      store,
      formats: runsFeature(async () => {}).formats ?? [],
      masterKey: () => Buffer.from(env.TFLEDGER_MASTER_KEY!, 'base64'),
      limits: DEFAULT_LIMITS,
      clock: () => new Date(),
      newId: randomUUID,
    }),
  );
  return timeMs(async () => {
    const run = await runs.load(id);
    await runs.history(run);
    await runs.plan(run.head.artifacts['plan-json']!);
  }).finally(() => store.close());
}

function withTimestamp({ step, body }: Sent, hour: number): Buffer {
  if (step !== 'artifacts/plan-json') return body;
  const [before, , after] = aroundTimestamp(body);
  return Buffer.concat([before, Buffer.from(new Date(hour * 3_600_000).toISOString()), after]);
}

/** The further runs repeat a real check and a real plan, which is many times quicker than running the engine. */
async function replicaRow(estate: RoutineEstate, rounds: number): Promise<Comparison> {
  const { ledger, workspace, state } = estate;
  const real: Sent[][] = [];
  for (const words of Object.values(ROUTINE_COMMANDS))
    real.push(await overhear(ledger, workspace, state, words));
  await settle(ledger, state);
  const few = await copyOfLog(ledger);
  const ids: string[] = [];
  for (let hour = 0; hour < MORE_RUNS; hour++)
    ids.push(await sendAgain(ledger, state, real[hour % real.length]!, (one) => withTimestamp(one, hour)));
  await settle(ledger, state);
  const many = await copyOfLog(ledger);

  const times = await interleave(rounds, {
    few: () => timeReplica(estate, few),
    many: () => timeReplica(estate, many),
  });
  const pairs: number[] = [];
  for (let pair = 0; pair < 2 * rounds + 1; pair++) {
    const check = await timeFullRead(ledger, many, ids[2 * pair]!);
    pairs.push((check + (await timeFullRead(ledger, many, ids[2 * pair + 1]!))) / 2);
  }
  return {
    what: `A new replica's time for each no-change run, ${ROUTINE_RESOURCES} resources`,
    unit: 'ms',
    ours: (times.many - times.few) / MORE_RUNS,
    peerName: "reading one run's plan and records in full",
    peer: percentile(pairs, 0.5),
    target: 0.1,
  };
}

export async function* routineRunCosts(options: BenchOptions): AsyncIterable<Comparison> {
  const rounds = Math.min(options.rounds, MAX_ROUNDS);
  const named = ENGINES.find((engine) => options.only.includes(engine));
  const estate = await RoutineEstate.create(await Ledger.start(), named ?? 'terraform');
  yield* growthRows(estate, rounds);
  yield await replicaRow(estate, rounds);
  await estate.resize(3);
  yield growth(
    'Log growth, the first check after an apply that changed 3 of them',
    await estate.cost('check'),
    1,
  );
  await estate.ledger.kill();
}
