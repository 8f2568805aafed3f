import { readdirSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { cleanUp, describeMissing, installTools } from '../test/support/index.js';
import type { Benchmark, BenchOptions, Comparison } from './support/benchmark.js';

const SUFFIX = '.bench.ts';

const available = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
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
  try {
    for await (const comparison of benchmark(options)) console.log(formatRow(comparison));
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  } finally {
    await cleanUp();
  }
}

const program = new Command('npm run bench --')
  .description('Measures tfledger beside its peers and prints Markdown tables.')
  .addArgument(new Argument('[names...]', 'benchmarks to run; all by default').choices(available))
  .option(
    '--sizes <list>',
    'instances in a state',
    (list) => list.split(',').map(positiveInteger),
    [1_000, 10_000],
  )
  .option('--versions <count>', 'versions in a history', positiveInteger, 100)
  .option('--rounds <count>', 'repeats of each measurement', positiveInteger, 7)
  .parse();

const missing = installTools();
if (missing.length > 0) console.error(`Benchmarks that need these will fail. ${describeMissing(missing)}`);
process.once('SIGINT', () => void cleanUp().finally(() => process.exit(130)));

const load = loadavg()[0]!.toFixed(1);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load average ${load}`);
for (const name of program.args.length > 0 ? program.args : available) {
  await runBenchmark(name, program.opts<BenchOptions>());
}
