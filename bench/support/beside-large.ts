// What a small state's users wait while the server works on a large one.
import { cleanUp, Ledger, stateOf } from '../../test/support/index.js';
import { changedInstance, History } from '../workload/history.js';
import { hex } from '../workload/resources.js';
import { Backend, settle, STATE } from './backend.js';
import { count, type Comparison } from './benchmark.js';
import { timeMs } from './measure.js';
import { p99During, p99WhenIdle, withOwn } from './probes.js';

const PROBE_INTERVAL_MS = 100;
const ALLOWED_DELAY_MS = { Query: 250, Lock: 100 };
const ATTRIBUTE_BYTES = 5_000_000;
const MARKED_KEYS = 1000;
const SHOWS = 3;

/** A state with one very large attribute, and an object with many secrets. */
function oddState(): string {
  const lines = Array.from(
    { length: ATTRIBUTE_BYTES / 50 },
    (_, line) => `setting_${line} = "${hex(`line${line}`, 32)}"`,
  );
  const keys = Array.from({ length: MARKED_KEYS }, (_, key) => `key-${key}`);
  const data = Object.fromEntries(keys.map((key) => [key, hex(key, 24)]));
  const state = JSON.parse(
    stateOf(1, { wide: { id: 'wide', body: lines.join('\n') }, marked: { id: 'marked', data } }),
  );
  state.resources[1].instances[0].sensitive_attributes = keys.map((key) => [
    { type: 'get_attr', value: 'data' },
    { type: 'index', value: { value: key, type: 'string' } },
  ]);
  return JSON.stringify(state);
}

/** The queried state is also locked, so that its queries have new events to wait for. */
async function probe(ledger: Ledger, work?: Promise<unknown>): Promise<Record<'Query' | 'Lock', number>> {
  const lock = withOwn(
    (made) => Backend.of(ledger, `small-${made}`),
    (backend) => backend.timeLock(),
  );
  const query = (): Promise<number> => timeMs(() => ledger.api('/states/small-0/resources'));
  const [Query, Lock] = await Promise.all(
    [query, lock].map((one) =>
      work ? p99During(work, PROBE_INTERVAL_MS, one) : p99WhenIdle(PROBE_INTERVAL_MS, one),
    ),
  );
  return { Query: Query!, Lock: Lock! };
}

export async function* besideLargeState(size: number): AsyncIterable<Comparison> {
  const history = new History(size);
  const [versions, odd] = [[history.next(), history.next()], Buffer.from(oddState())];
  const ledger = await Ledger.start();
  await Backend.of(ledger, 'small-0').write(new History(50).next());
  const idle = await probe(ledger);

  const { address } = changedInstance(size);
  const works: Record<string, () => Promise<unknown>> = {
    async written() {
      for (const version of versions) await Backend.of(ledger).write(version);
      await Backend.of(ledger, 'odd').write(odd);
      for (const state of [STATE, 'odd']) await settle(ledger, state);
    },
    async shown() {
      for (let round = 0; round < SHOWS; round++) {
        for (const path of [
          `${STATE}/resources`,
          `${STATE}/objects?address=${encodeURIComponent(address)}`,
          `${STATE}/diff?from=1&to=2`,
          'odd/objects?address=test_thing.wide',
          'odd/secrets?limit=1000',
        ])
          await ledger.download(`/api/v1/states/${path}`);
      }
    },
    rebuilt: () => ledger.cli.run(['rebuild']),
  };
  for (const [name, work] of Object.entries(works)) {
    const busy = await probe(ledger, work());
    for (const kind of ['Query', 'Lock'] as const) {
      yield {
        what: `${kind} p99 on a small state while ${count(size)} instances are ${name}`,
        unit: 'ms',
        ours: busy[kind],
        peerName: `an idle server + ${ALLOWED_DELAY_MS[kind]} ms`,
        peer: idle[kind] + ALLOWED_DELAY_MS[kind],
        target: 1,
      };
    }
  }
  await cleanUp();
}
