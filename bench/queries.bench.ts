// Blame and search over the API: beside jq over a copy of each version, and then beside themselves as the state grows.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Ledger, Program, requireTool, tempDir } from '../test/support/index.js';
import { STATE } from './support/backend.js';
import { type BenchOptions, type Comparison, count, describe, type Workload } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';
import { changedInstance, History, type InstanceFacts } from './workload/history.js';

const QUERIES = ['Blame', 'Search'] as const;
type Timers = Record<(typeof QUERIES)[number], () => Promise<number>>;

// A query takes milliseconds, so one sample says little.
const SAMPLES_PER_ROUND = 15;

/** Each sample asks about another instance, so that not every answer comes from a cache. */
function ledgerQueries(ledger: Ledger, { size }: Workload): Timers {
  let asked = 0;
  const ask =
    (path: string, queryFor: (instance: InstanceFacts) => Record<string, string>) => (): Promise<number> => {
      const query = new URLSearchParams(queryFor(changedInstance(size, 2 + asked++)));
      return timeMs(async () => {
        const { items } = await ledger.api(`${path}?${query}`);
        if (items.length === 0) throw new Error(`${path} found nothing`);
      });
    };
  return {
    Blame: ask(`/states/${STATE}/blame`, ({ address }) => ({ address, path: 'tags.Release' })),
    Search: ask('/search', ({ id }) => ({ value: id })),
  };
}

function jqQueries({ size, versions }: Workload): Timers {
  const [history, copies] = [new History(size), tempDir('copies')];
  const files = Array.from({ length: versions }, (_, n) => join(copies, `${n}.tfstate`));
  for (const file of files) writeFileSync(file, history.next());
  const { module, type, key, id } = changedInstance(size);
  const ask = (filter: string) => (): Promise<number> =>
    timeMs(() => new Program([requireTool('jq'), '--exit-status', filter]).run(files));
  const resource = `.resources[] | select(.module == "${module}" and .type == "${type}")`;
  return {
    Blame: ask(`${resource} | .instances[${key}].attributes.tags.Release`),
    Search: ask(`.resources[].instances[] | select(.attributes.id == "${id}") | .index_key`),
  };
}

export default async function* ({ workloads, histories }: BenchOptions): AsyncIterable<Comparison> {
  const [smallest, ...larger] = workloads;
  const serve = async (workload: Workload): Promise<Timers> =>
    ledgerQueries(await histories.serve(workload), workload);
  const samples = smallest.rounds * SAMPLES_PER_ROUND;

  const [base, jq] = [await serve(smallest), jqQueries(smallest)];
  for (const query of QUERIES) {
    const { ours } = await interleave(samples, { ours: base[query] });
    // One pass of jq reads every copy and takes seconds, so it is not repeated.
    const peer = await jq[query]();
    yield {
      what: `${query}, ${describe(smallest)}`,
      unit: 'ms',
      ours,
      peerName: 'jq over the copies',
      peer,
      target: 0.01,
    };
  }
  for (const workload of larger) {
    // A new server for each side, so that neither is the warmer one.
    const [grown, small] = [await serve(workload), await serve(smallest)];
    for (const query of QUERIES) {
      const times = await interleave(samples, { ours: grown[query], peer: small[query] });
      const what = `${query}, ${describe(workload)}`;
      yield { ...times, what, unit: 'ms', peerName: `at ${count(smallest.size)}`, target: 2 };
    }
  }
}
