// Whether one state's answers, and the overview's first page, slow down as an organisation grows.
import { cleanUp, waitFor, type Ledger } from '../../test/support/index.js';
import { History } from '../workload/history.js';
import { Backend, settle } from './backend.js';
import { count, type BenchOptions, type Comparison } from './benchmark.js';
import { interleave, timeMs } from './measure.js';

const [STATES, FEWER_STATES] = [2000, 250];
const VERSIONS = 20;
const INSTANCES = 10;
const STATES_IN_GROUP = 25;
const CATCH_UP_MS = 1_800_000;
const OVERVIEWS_IN_ROUND = 10;

const nameOf = (index: number): string => `team-${index % 40}/stack-${index}`;

/** The states of a group get their versions in turn, so that no two events of one state are neighbours in the log. */
async function writeEstate(ledger: Ledger, states: number): Promise<void> {
  const versions = [...new History(INSTANCES).take(VERSIONS)];
  for (let first = 0; first < states; first += STATES_IN_GROUP) {
    const names = Array.from({ length: Math.min(STATES_IN_GROUP, states - first) }, (_, index) =>
      nameOf(first + index),
    );
    for (const version of versions)
      await Promise.all(names.map((name) => Backend.of(ledger, name).write(version)));
    for (const name of names) await settle(ledger, encodeURIComponent(name));
  }
}

/** From the start of the process, with no read models, to the answer. */
async function timeFirstAnswer(ledger: Ledger, state: string): Promise<number> {
  await ledger.kill();
  ledger.removeReadModels();
  const ms = await timeMs(async () => {
    await ledger.restart();
    await ledger.api(`/states/${encodeURIComponent(state)}/resources`);
  });
  await ledger.kill();
  return ms;
}

export async function* amongManyStates({ histories, rounds }: BenchOptions): AsyncIterable<Comparison> {
  const estateOf = (states: number): Promise<Ledger> =>
    histories.serveKept(`${states}-states`, (ledger) => writeEstate(ledger, states));
  const [many, fewer, one] = [await estateOf(STATES), await estateOf(FEWER_STATES), await estateOf(1)];

  const timeOverview = (ledger: Ledger) => async (): Promise<number> => {
    const ms = await timeMs(async () => {
      for (let made = 0; made < OVERVIEWS_IN_ROUND; made++) await ledger.api('/overview');
    });
    return ms / OVERVIEWS_IN_ROUND;
  };
  // Kept read models may be of an older build, and then take long to make again.
  for (const ledger of [many, fewer])
    await waitFor('the overview', async () => (await ledger.fetch('/api/v1/overview')).ok, CATCH_UP_MS);
  yield {
    ...(await interleave(rounds, { ours: timeOverview(many), peer: timeOverview(fewer) })),
    ...{ what: `The overview's first page, ${count(STATES)} states`, unit: 'ms' },
    ...{ peerName: `${FEWER_STATES} states`, target: 2 },
  };
  yield {
    ...(await interleave(rounds, {
      ours: () => timeFirstAnswer(many, nameOf(STATES - 1)),
      peer: () => timeFirstAnswer(one, nameOf(0)),
    })),
    ...{ what: `A new replica's first answer, ${count(STATES)} states of ${VERSIONS} versions`, unit: 'ms' },
    ...{ peerName: 'a store with only that state', target: 3 },
  };
  await cleanUp();
}
