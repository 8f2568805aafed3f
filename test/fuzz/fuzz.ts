import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Finished, Program, PROJECT_ROOT, tempDir } from '../support/index.js';

export interface FuzzOptions {
  readonly seed: number;
  /** For each target, after its samples and extremes. */
  readonly mutations: number;
  /** The most that one edit adds to an input. */
  readonly growthBytes: number;
  /** Only the targets whose name holds this. */
  readonly only: string;
  readonly targetsModule: string;
  readonly heapMb: number;
  /** Of the whole process. */
  readonly memoryMb: number;
  /** An input that takes longer counts as a hang. It is far above what any needs, even on a busy machine. */
  readonly hangSeconds: number;
}

export interface Job extends FuzzOptions {
  readonly done: readonly string[];
  readonly labelFile: string;
  readonly inputFile: string;
}

interface Failure {
  readonly target: string;
  readonly index: number;
  readonly problem: string;
}

interface Tally {
  readonly target: string;
  readonly inputs: number;
  readonly accepted: number;
  readonly slowestMs: number;
  readonly totalMs: number;
}

export type Report = { tally: Tally } | { failure: Failure; input: string };

export interface Findings {
  readonly tallies: Tally[];
  readonly failures: (Failure & { readonly input: Buffer })[];
}

const DEFAULTS: FuzzOptions = {
  seed: 1,
  mutations: 100,
  growthBytes: 128 * 1024,
  only: '',
  targetsModule: './targets/index.js',
  heapMb: 256,
  memoryMb: 768,
  hangSeconds: 60,
};

async function runChild(job: Job): Promise<Finished & { hung: boolean }> {
  writeFileSync(job.labelFile, '');
  const node = new Program([process.execPath, `--max-old-space-size=${job.heapMb}`], { cwd: PROJECT_ROOT });
  const args = ['--conditions=tfledger-source', '--import=tsx', 'test/fuzz/child.ts', JSON.stringify(job)];
  const child = node.spawn(args, { server: true });
  let [lastLabel, hung] = ['', false];
  const watchdog = setInterval(() => {
    const label = readFileSync(job.labelFile, 'utf8');
    hung ||= label !== '' && label === lastLabel;
    if (hung) child.child.kill('SIGKILL');
    lastLabel = label;
  }, job.hangSeconds * 1000);
  return { ...(await child.finished.finally(() => clearInterval(watchdog))), hung };
}

/** Feeds every target. One that hangs or kills its process is a failure, and the rest go on in a new process. */
export async function fuzz(options: Partial<FuzzOptions> = {}): Promise<Findings> {
  const directory = tempDir('fuzz');
  const files = { labelFile: join(directory, 'label'), inputFile: join(directory, 'input') };
  const { tallies, failures }: Findings = { tallies: [], failures: [] };
  for (const fatal: string[] = []; ;) {
    const done = [...fatal, ...tallies.map(({ target }) => target)];
    const { code, signal, stdout, stderr, hung } = await runChild({
      ...DEFAULTS,
      ...options,
      ...files,
      done,
    });
    for (const line of stdout.split('\n').filter(Boolean)) {
      const report: Report = JSON.parse(line);
      if ('tally' in report) tallies.push(report.tally);
      else failures.push({ ...report.failure, input: Buffer.from(report.input, 'base64') });
    }
    if (code === 0) return { tallies, failures };

    const label = readFileSync(files.labelFile, 'utf8');
    if (label === '') throw new Error(`The fuzzer did not start:\n${stderr}`);
    const { target, index } = JSON.parse(label);
    const cause = /^.*(FATAL ERROR|Error:).*/m.exec(stderr)?.[0] ?? `Ended with ${code ?? signal}`;
    failures.push({ target, index, problem: hung ? 'Hangs' : cause, input: readFileSync(files.inputFile) });
    fatal.push(target);
  }
}
