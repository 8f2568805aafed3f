// Blame and search over the API: beside jq over a copy of each version, and then beside themselves as the state grows.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Program, requireTool, tempDir } from '../test/support/index.js';
import { ledgerWith, STATE } from './support/backend.js';
import { type BenchOptions, type Comparison, count } from './support/benchmark.js';
import { interleave, timeMs } from './support/measure.js';
import { changedInstance, History } from './workload/history.js';

type Query = 'Blame' | 'Search';
type Timers = Record<Query, () => Promise<number>>;

// A query takes milliseconds, so one sample says little.
const SAMPLES_PER_ROUND = 15;

async function ledgerQueries(
  size: number,
  versions: number,
  onVersion?: (state: Buffer) => void,
): Promise<Timers> {
  const ledger = await ledgerWith(new History(size), versions, onVersion);
  const { address, id } = changedInstance(size);
  const ask = (path: string, query: Record<string, string>) => (): Promise<number> =>
    timeMs(async () => {
      const { items } = await ledger.api(`${path}?${new URLSearchParams(query)}`);
      if (items.length === 0) throw new Error(`${path} found nothing`);
    });
  return {
    Blame: ask(`/states/${STATE}/blame`, { address, path: 'tags.Release' }),
    Search: ask('/search', { value: id }),
  };
}

function jqQueries(size: number, files: string[]): Timers {
  const { module, type, key, id } = changedInstance(size);
  const ask = (filter: string) => (): Promise<number> =>
    timeMs(() => new Program([requireTool('jq'), '--exit-status', filter]).run(files));
  const resource = `.resources[] | select(.module == "${module}" and .type == "${type}")`;
  return {
    Blame: ask(`${resource} | .instances[${key}].attributes.tags.Release`),
    Search: ask(`.resources[].instances[] | select(.attributes.id == "${id}") | .index_key`),
  };
}

export default async function* ({ sizes, versions, rounds }: BenchOptions): AsyncIterable<Comparison> {
  const [smallest, ...larger] = sizes as [number, ...number[]];
  const copies = tempDir('copies');
  const files: string[] = [];
  const base = await ledgerQueries(smallest, versions, (state) => {
    files.push(join(copies, `${files.length}.tfstate`));
    writeFileSync(files.at(-1)!, state);
  });
  const jq = jqQueries(smallest, files);

  for (const query of ['Blame', 'Search'] as const) {
    const times = await interleave(rounds, { ours: base[query], peer: jq[query] });
    const what = `${query}, ${versions} versions of ${count(smallest)} instances`;
    yield { ...times, what, unit: 'ms', peerName: 'jq over the copies', target: 0.01 };
  }
  for (const size of larger) {
    const grown = await ledgerQueries(size, versions);
    for (const query of ['Blame', 'Search'] as const) {
      const times = await interleave(rounds * SAMPLES_PER_ROUND, { ours: grown[query], peer: base[query] });
      const what = `${query}, ${versions} versions of ${count(size)} instances`;
      yield { ...times, what, unit: 'ms', peerName: `at ${count(smallest)}`, target: 2 };
    }
  }
}
