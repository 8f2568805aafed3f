// Feeds the parsers, in a process that `fuzz` can cap and kill. Prints a Report a line.
import { ftruncateSync, openSync, writeSync } from 'node:fs';
import { LedgerError } from '#core';
import type { Job, Report } from './fuzz.js';
import { mutate } from './mutate.js';
import { Random } from './random.js';
import type { Sample, Target } from './target.js';

const job: Job = JSON.parse(process.argv[2]!);
const [labelFile, inputFile] = [openSync(job.labelFile, 'w'), openSync(job.inputFile, 'w')];

const bytesOf = (sample: Sample): Buffer => Buffer.from(sample as string);
const cpuMsSince = (start: NodeJS.CpuUsage): number => Math.round(process.cpuUsage(start).user / 1000);
const send = (report: Report): unknown => writeSync(1, `${JSON.stringify(report)}\n`);

/** On disk before it is parsed, as a hang or a crash leaves no chance to tell. */
function announce(target: string, index: number, input: Buffer): void {
  writeSync(inputFile, input, 0, input.length, 0);
  ftruncateSync(inputFile, input.length);
  writeSync(labelFile, JSON.stringify({ target, index }).padEnd(200), 0);
}

/** The samples, then the extremes, then mutations. */
function* inputsOf(target: Target): Generator<{ input: Buffer; sample: Buffer; isValid?: boolean }> {
  const [samples, words] = [target.samples.map(bytesOf), target.words.map(bytesOf)];
  for (const sample of samples) yield { input: sample, sample, isValid: true };
  for (const extreme of target.extremes ?? []) yield { input: bytesOf(extreme), sample: samples[0]! };
  for (let round = 0; round < job.mutations; round++) {
    const random = new Random(`${job.seed} ${target.name} ${round}`);
    const sample = random.pick(samples);
    yield { input: mutate(sample, { random, words, samples, growthBytes: job.growthBytes }), sample };
  }
}

async function feed(target: Target): Promise<void> {
  const tally = { target: target.name, inputs: 0, accepted: 0, slowestMs: 0, totalMs: 0 };
  const [seen, first] = [new Set<string>(), process.cpuUsage()];
  /** Once for each place in the code. */
  const report = (error: unknown, index: number, input: Buffer): void => {
    const problem = String((error as Error).stack ?? error).replace(/^(.{300}).+/gm, '$1…');
    const place = /^ {4}at .*\/(apps|libs|test)\/.*/m.exec(problem)?.[0] ?? problem;
    if (seen.has(place)) return;
    seen.add(place);
    send({
      failure: { target: target.name, index, problem: problem.slice(0, 2000) },
      input: input.toString('base64'),
    });
  };
  for (const { input, sample, isValid } of inputsOf(target)) {
    const index = tally.inputs++;
    announce(target.name, index, input);
    const start = process.cpuUsage();
    try {
      await target.check(input, sample);
      tally.accepted++;
    } catch (error) {
      if (isValid || !(error instanceof LedgerError)) report(error, index, input);
    }
    tally.slowestMs = Math.max(tally.slowestMs, cpuMsSince(start));
    // The heap's limit does not cover buffers.
    if (process.resourceUsage().maxRSS > job.memoryMb * 1024) throw new Error(`Over ${job.memoryMb} MB`);
  }
  send({ tally: { ...tally, totalMs: cpuMsSince(first) } });
}

const { TARGETS } = (await import(job.targetsModule)) as { TARGETS: readonly Target[] };
for (const target of TARGETS) {
  if (target.name.includes(job.only) && !job.done.includes(target.name)) await feed(target);
}
