// SQL over a whole estate, beside jq and DuckDB over its current files.
import type { Ledger } from '../test/support/index.js';
import { type Answer, type Asker, askersOf, CurrentFiles } from './support/askers.js';
import { Backend, settle } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave } from './support/measure.js';
import { peakMegabytes } from './support/memory.js';
import { EVERY_ATTRIBUTE, ONE_TYPE, type Question } from './support/questions.js';
import { sqlPeakMegabytes } from './support/sql-memory.js';
import { historyOf, INSTANCES_IN_STATE, stateName } from './workload/estate.js';

const [STATES, VERSIONS] = [400, 20];
/** More states get fewer versions, down to this, so that writing them takes about as long. */
const MIN_VERSIONS = 2;
const STATES_IN_GROUP = 8;

const WAYS = { command: 'the command', api: 'the API' };
const PEERS = { jq: 'jq', duckdb: 'DuckDB' };
type Way = keyof typeof WAYS;
type Peer = keyof typeof PEERS;
type Targets = Partial<Record<Peer, number>>;

const WARM: Targets = { jq: 1 / 20, duckdb: 1 };
const COLD: Targets = { jq: 1 };

interface Site {
  ledger: Ledger;
  files: CurrentFiles;
  ask: Record<Way, Asker>;
  versions: number;
  rounds: number;
}

async function writeEstate(ledger: Ledger, states: number, versions: number): Promise<void> {
  for (let first = 0; first < states; first += STATES_IN_GROUP) {
    const group = Array.from({ length: Math.min(STATES_IN_GROUP, states - first) }, (_, n) => first + n);
    await Promise.all(
      group.map(async (state) => {
        for (const version of historyOf(state).take(versions))
          await Backend.of(ledger, stateName(state)).write(version);
      }),
    );
    for (const state of group) await settle(ledger, encodeURIComponent(stateName(state)));
  }
}

async function siteOf({ histories, rounds }: BenchOptions, states: number, versions: number): Promise<Site> {
  const ledger = await histories.serveKept(`query-${states}x${versions}`, (empty) =>
    writeEstate(empty, states, versions),
  );
  // Kept read models may be of an older build, and then take long to make again.
  for (let state = 0; state < states; state++) await settle(ledger, encodeURIComponent(stateName(state)));
  const files = new CurrentFiles();
  for (let state = 0; state < states; state++)
    files.put(stateName(state), historyOf(state, versions - 1).next());
  return { ledger, files, ask: askersOf(ledger), versions, rounds };
}

/** The time of an answer, which must be jq's. */
function checked(who: string, { ms, rows }: Answer, expected: string): number {
  if (rows === expected && rows !== '') return ms;
  throw new Error(`${who} answered:\n${rows.slice(0, 500)}\nand jq:\n${expected.slice(0, 500)}`);
}

async function restart(ledger: Ledger): Promise<void> {
  await ledger.kill('SIGTERM');
  await ledger.restart();
}

async function stateReads(ledger: Ledger): Promise<number> {
  const metrics = (await ledger.download('/metrics')).toString();
  return Number(/^tfledger_query_reads_total (\d+)$/m.exec(metrics)![1]);
}

function* rowsOf(
  what: string,
  ours: Record<Way, number>,
  peers: Record<Peer, number>,
  targets: Targets,
): Iterable<Comparison> {
  for (const way of ['command', 'api'] as const) {
    for (const peer of ['jq', 'duckdb'] as const) {
      yield {
        what: `${what}; ${WAYS[way]}`,
        unit: 'ms',
        ours: ours[way],
        peerName: PEERS[peer],
        peer: peers[peer],
        target: targets[peer],
      };
    }
  }
}

async function warmAndCold(
  site: Site,
  question: Question,
): Promise<Record<'warm' | 'cold', Record<Way, number>> & { peers: Record<Peer, number> }> {
  const { ledger, files, ask, rounds } = site;
  const { rows: expected } = await files.jq(question);
  const sample = async (who: string, asker: Asker): Promise<number> =>
    checked(who, await asker(question), expected);
  const afterStart = (way: Way) => async (): Promise<number> => {
    await restart(ledger);
    return sample(WAYS[way], ask[way]);
  };
  // Half the rounds, since every sample costs a restart. The last one leaves the server warm.
  const cold = await interleave(Math.ceil(rounds / 2), {
    command: afterStart('command'),
    api: afterStart('api'),
  });
  const { jq, duckdb, ...warm } = await interleave(rounds, {
    command: () => sample(WAYS.command, ask.command),
    api: () => sample(WAYS.api, ask.api),
    jq: () => sample(PEERS.jq, files.jq),
    duckdb: () => sample(PEERS.duckdb, files.duckdb),
  });
  return { warm, cold, peers: { jq, duckdb } };
}

/** Every other write turns a bucket's versioning off, so an answer from before it would be wrong. */
async function afterWrites(site: Site): Promise<{ times: Record<Way, number>; mostReads: number }> {
  const { ledger, files, ask, versions, rounds } = site;
  const [name, history] = [stateName(0), historyOf(0, versions)];
  const expected: string[] = [];
  let [writes, mostReads] = [0, 0];
  const afterWrite = (way: Way) => async (): Promise<number> => {
    const turn = writes++ % 2;
    const text = history.next().toString();
    const version = Buffer.from(turn === 0 ? text.replace(/true(?=,\s+"mfa_delete")/, 'false') : text);
    files.put(name, version);
    if (expected[turn] === undefined) {
      expected[turn] = (await files.jq(ONE_TYPE)).rows;
      checked(PEERS.duckdb, await files.duckdb(ONE_TYPE), expected[turn]);
      if (expected[0] === expected[1]) throw new Error('The write did not change the answer');
    }
    const before = await stateReads(ledger);
    await Backend.of(ledger, name).write(version);
    // The question follows at once, so projecting the write is on its clock.
    const ms = checked(WAYS[way], await ask[way](ONE_TYPE), expected[turn]);
    mostReads = Math.max(mostReads, (await stateReads(ledger)) - before);
    await settle(ledger, encodeURIComponent(name));
    return ms;
  };
  const times = await interleave(rounds, { command: afterWrite('command'), api: afterWrite('api') });
  return { times, mostReads };
}

/** Of a server that has done nothing since its start but answer both questions. */
async function* memory({ ledger, files, ask }: Site): AsyncIterable<Comparison> {
  const questions = [ONE_TYPE, EVERY_ATTRIBUTE];
  // Going through every attribute of thousands of states takes longer than the default allows.
  ledger.env.TFLEDGER_QUERY_SECONDS = '600';
  await restart(ledger);
  const sql = await sqlPeakMegabytes(ledger, async () => {
    // Node's own fetch waits only five minutes for an answer to begin.
    for (const question of questions) await ask.command(question);
  });
  const peer = {
    unit: 'MB',
    peerName: PEERS.duckdb,
    peer: await files.duckdbPeakMegabytes(questions),
  } as const;
  yield { what: 'Peak memory of the server', ours: peakMegabytes(ledger), ...peer };
  yield { what: 'Peak memory of its SQL processes', ours: sql, ...peer };
}

export default async function* (options: BenchOptions): AsyncIterable<Comparison> {
  const { states = STATES, workloads } = options;
  const affordable = Math.max(MIN_VERSIONS, Math.floor((STATES * VERSIONS) / states));
  const versions = Math.min(VERSIONS, affordable, workloads[0].versions);
  const site = await siteOf(options, states, versions);
  const estate = `${count(states)} states of ${INSTANCES_IN_STATE} instances and ${versions} versions`;

  if (options.only.includes('memory')) return yield* memory(site);

  const one = await warmAndCold(site, ONE_TYPE);
  yield* rowsOf(`${ONE_TYPE.title} in ${estate}, warm`, one.warm, one.peers, WARM);
  yield* rowsOf('The same, first after a start', one.cold, one.peers, COLD);
  const { times, mostReads } = await afterWrites(site);
  yield* rowsOf('The same, after a write to one state', times, one.peers, {});
  yield {
    what: 'States read again after that write, at most',
    unit: 'states',
    ours: mostReads,
    peerName: 'those written',
    peer: 1,
    target: 1,
  };

  if (options.only.includes('type')) return;

  const every = await warmAndCold(site, EVERY_ATTRIBUTE);
  yield* rowsOf(`${EVERY_ATTRIBUTE.title}, warm`, every.warm, every.peers, {});
  yield* rowsOf('The same, first after a start', every.cold, every.peers, {});
  yield* memory(site);
}
