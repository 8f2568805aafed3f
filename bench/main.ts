import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { cleanUp, describeMissing, ENGINES, installTools } from '../test/support/index.js';
import { PARTS as ESTATE_PARTS } from './estate.bench.js';
import type { Benchmark, BenchOptions, Comparison, Workload } from './support/benchmark.js';
import { Histories } from './support/histories.js';

const SUFFIX = '.bench.ts';

/** A state this large is there to show growth, and gets a shorter history and fewer rounds. */
const GROWTH: Workload = { size: 100_000, versions: 5, rounds: 3 };

interface Flags {
  sizes: number[];
  versions: number;
  rounds: number;
  states?: number;
  histories?: string;
  only?: string[];
}

// `memory` goes first: it has to write the histories, which the others then copy.
const available = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
  .sort((a, b) => Number(b === 'memory') - Number(a === 'memory'));

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function temporaryHistories(): string {
  const directory = mkdtempSync(join(tmpdir(), 'tfledger-histories-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

function optionsFrom(flags: Flags): BenchOptions {
  const { sizes, versions, rounds, states, histories = temporaryHistories(), only = [] } = flags;
  const workloadOf = (size: number): Workload =>
    size < GROWTH.size
      ? { size, versions, rounds }
      : { size, versions: Math.min(versions, GROWTH.versions), rounds: Math.min(rounds, GROWTH.rounds) };
  const workloads = sizes.toSorted((a, b) => a - b).map(workloadOf) as BenchOptions['workloads'];
  return { workloads, histories: new Histories(histories), rounds, states, only };
}

function formatRow({ what, unit, ours, peerName, peer, target }: Comparison): string {
  const figure = (value: number): string => `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`;
  const ratio = ours / peer;
  const verdict = target === undefined ? '' : `${target}×, ${ratio <= target ? 'met' : 'MISSED'}`;
  const cells = [what, figure(ours), peerName, figure(peer), `${Number(ratio.toPrecision(3))}×`, verdict];
  return `| ${cells.join(' | ')} |`;
}

async function runBenchmark(name: string, options: BenchOptions): Promise<void> {
  const { default: benchmark } = (await import(`./${name}${SUFFIX}`)) as { default: Benchmark };
  console.log(`\n## ${name}\n\n| What | tfledger | Peer | | Ratio | Target |\n|---|--:|---|--:|--:|---|`);
  const start = performance.now();
  try {
    for await (const comparison of benchmark(options)) console.log(formatRow(comparison));
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  } finally {
    await cleanUp();
  }
  console.log(`\nThis took ${Math.round((performance.now() - start) / 1000)} s.`);
}

const program = new Command('npm run bench --')
  .description('Measures tfledger beside its peers and prints Markdown tables.')
  .addArgument(new Argument('[names...]', 'benchmarks to run; all by default').choices(available))
  .option('--sizes <list>', 'instances in a state', (list) => list.split(',').map(positiveInteger), [
    1_000,
    10_000,
    GROWTH.size,
  ])
  .option('--versions <count>', 'versions in a history', positiveInteger, 100)
  .option('--rounds <count>', 'repeats of each measurement', positiveInteger, 7)
  .option(
    '--states <count>',
    'states in the mirrored bucket, or in the queried estate; 400 by default',
    positiveInteger,
  )
  .option('--histories <directory>', 'keep the written histories here, and reuse those that are there')
  .addOption(
    new Option(
      '--only <words...>',
      "of the recorder's and the quick plan's rows, those that fit every word; of the estate's and the query's, these parts",
    ).choices([...Object.keys(ESTATE_PARTS), 'type', 'memory', 'api', 'aws', 'local', ...ENGINES]),
  )
  .parse();

const selected = program.args.length > 0 ? program.args : available;
const needsMoto = ['recorder', 'quick', 'mirror'].some((name) => selected.includes(name));
const missing = installTools([
  'base',
  ...(needsMoto ? (['heavy'] as const) : []),
  ...(selected.includes('query') ? (['query-peers'] as const) : []),
]);
if (missing.length > 0) console.error(`Benchmarks that need these will fail. ${describeMissing(missing)}`);
process.once('SIGINT', () => void cleanUp().finally(() => process.exit(130)));

const load = loadavg()[0]!.toFixed(1);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load average ${load}`);
const options = optionsFrom(program.opts<Flags>());
for (const name of selected) await runBenchmark(name, options);
