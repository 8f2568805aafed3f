import { createHash } from 'node:crypto';
import { parseArgs } from 'node:util';
import { simulate } from './simulate.js';

const PROGRESS_EVERY = 500;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { trace: { type: 'boolean' } },
});
const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(positionals.join(' ')) ?? [];
if (first === undefined || Number(last) < Number(first)) {
  console.error('Give a seed or a range of seeds, as in: npm run simulate -- 1-20000 [--trace]');
  process.exit(1);
}

const counts: Record<string, number> = {};
const failed: number[] = [];
let [seeds, steps, lastTrace] = [0, 0, ''];
// An interrupted range still reports the seeds that it played.
let interrupted = false;
process.once('SIGINT', () => (interrupted = true));
for (let seed = Number(first); seed <= Number(last) && !interrupted; seed++) {
  const world = await simulate(seed);
  if (values.trace) console.error(world.trace.join('\n'));
  if (world.failure) {
    failed.push(seed);
    console.error(`Seed ${seed} failed at step ${world.scheduler.steps}: ${(world.failure as Error).stack}`);
    console.error(`Reproduce it with: npm run simulate -- ${seed} --trace\n`);
  }
  for (const [what, count] of world.counts) counts[what] = (counts[what] ?? 0) + count;
  steps += world.scheduler.steps;
  lastTrace = createHash('sha256').update(world.trace.join()).digest('hex');
  if (++seeds % PROGRESS_EVERY === 0) console.error(`${seeds} seeds, ${failed.length} failed`);
}
console.log(JSON.stringify({ seeds, failed, steps, lastTrace, counts }));
process.exitCode = failed.length > 0 || interrupted ? 1 : 0;
