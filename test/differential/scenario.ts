import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shlex';
import {
  CLI_PATH,
  Program,
  tempDir,
  type EngineRelease,
  type Env,
  type Finished,
  type Ledger,
  Workspace,
} from '../support/index.js';
import type { OtherBackend } from '../support/other-backends.js';
import { inTerminal } from '../support/terminal.js';
import { comparableOutput, comparableValue } from './differences.js';

/** A line of bash, in which `tf` is the command under test and `$ENGINE` is always the plain engine. */
export interface Step {
  run: string;
  /** What the plain engine exits with, so that no scenario passes by failing on both sides. The default is 0. */
  code?: number;
  /** What the plain engine prints, for the same reason. */
  prints?: RegExp;
  /** Runs it at a terminal, and types each answer when the output ends in its question. */
  types?: [question: RegExp, keys: string][];
}

export interface Scenario {
  name: string;
  /** The first versions that have the feature. An engine that is left out does not have it. */
  since?: { terraform?: number; tofu?: number };
  files: Record<string, string>;
  env?: Env;
  /** The root module, where that is not the directory in which the steps run. */
  root?: string;
  /** Takes the place of a plain `init`. */
  setUp?: string | ((workspace: Workspace) => Promise<void>);
  steps: Step[];
}

/** Under tfledger the engine writes to a pipe, and so breaks its sentences at this width. */
const COLUMNS = 78;

/** On another backend it names each side's own state. */
const BACKEND_FILE = /(^|\/)backend\.tf$/;

const NO_DEFAULT_FLAGS = Object.fromEntries(
  ['plan', 'apply', 'destroy'].map((command) => [`TF_CLI_ARGS_${command}`, undefined]),
);

/** With the local backend, tfledger refuses this flag: see docs/other-backends.md. */
const withoutStateOut = (step: Step): Step => ({ ...step, run: step.run.replace(/ -state-out=\S+/, '') });

async function runStep(shell: Program, { run, types }: Step): Promise<Finished> {
  if (!types) return shell.attempt(['bash', '-c', run]);
  const { command, type } = inTerminal(shell, ['bash', '-c', `stty cols ${COLUMNS}; ${run}`]);
  for (const [question, keys] of types) await type(question, keys);
  return command.finished;
}

/** Each file's mode and content. A plan counts as what the plain engine reads in it. */
async function filesIn(directory: string, showPlan: (path: string) => Promise<string>) {
  const files: Record<string, unknown> = {};
  for (const name of readdirSync(directory, { recursive: true, encoding: 'utf8' })) {
    const path = join(directory, name);
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found?.isFile() || BACKEND_FILE.test(name) || /(^|\/)\.(terraform|data)\//.test(name)) continue;
    const text = name.endsWith('.plan') ? await showPlan(path) : readFileSync(path, 'utf8');
    files[name] = [found.mode, text.includes('encrypted_data') ? 'encrypted' : text];
  }
  return files;
}

/** With `none` there is no backend block, so the state is a file among the others. */
async function workspaceFor(
  ledger: Ledger,
  engine: EngineRelease,
  side: string,
  { name, files, env }: Scenario,
  backend: OtherBackend | 'none' | undefined,
): Promise<Workspace> {
  const state = `${engine}_${side}_${name}`.replace(/\W+/g, '_').slice(0, 80);
  if (!backend) return ledger.workspace(engine, state, files, { ...NO_DEFAULT_FLAGS, ...env });
  const block = backend === 'none' ? '' : await backend.block(state);
  const blocks = ['backend.tf', ...Object.keys(files).filter((path) => BACKEND_FILE.test(path))].map(
    (path) => [path, block],
  );
  return new Workspace(engine, {
    files: { ...files, ...Object.fromEntries(blocks) },
    env: { ...NO_DEFAULT_FLAGS, ...(backend !== 'none' && backend.env), TFLEDGER_STATE: state, ...env },
  });
}

/** No write of a recorded run may be left unsaved or pass for another's. The pg backend starts with an empty state. */
async function expectAllAccountedFor(ledger: Ledger, state: string, steps: Step[]): Promise<void> {
  const [runs, versions] = await Promise.all(
    ['runs', 'versions'].map((list) => ledger.api(`/states/${state}/${list}`)),
  );
  expect(runs.items.filter(({ needsRecovery }: any) => needsRecovery)).toEqual([]);
  const outside = versions.items.filter(({ copied, objects }: any) => copied && objects > 0);
  expect(outside.length).toBeLessThanOrEqual(steps.filter(({ run }) => run.includes('$ENGINE')).length);
}

/** Plays a scenario in a directory and a state of its own, and returns all that a user could tell of it. */
export async function play(
  ledger: Ledger,
  engine: EngineRelease,
  side: 'plain' | 'tfledger',
  scenario: Scenario,
  backend?: OtherBackend | 'none',
) {
  const { root = '.', setUp, steps } = scenario;
  const workspace = await workspaceFor(ledger, engine, side, scenario, backend);
  const tf = side === 'plain' ? [workspace.enginePath] : [process.execPath, CLI_PATH];
  const bin = tempDir('bin');
  writeFileSync(join(bin, 'tf'), `#!/bin/bash\nexec ${tf.map(quote).join(' ')} "$@"\n`, { mode: 0o755 });
  const shell = new Program(['env'], {
    cwd: workspace.dir,
    env: { ...ledger.cliIn(workspace).env, ENGINE: workspace.enginePath, PATH: `${bin}:${process.env.PATH}` },
  });
  const plain = async (command: string) => (await shell.run(['bash', '-c', command])).stdout;
  if (typeof setUp === 'function') await setUp(workspace);
  else await plain(setUp ?? `$ENGINE -chdir=${root} init -input=false`);

  const results = [];
  for (const step of steps) {
    const { code, stdout, stderr, output } = await runStep(
      shell,
      backend === 'none' ? withoutStateOut(step) : step,
    );
    if (side === 'plain') {
      expect({ run: step.run, code, output }).toMatchObject({
        code: step.code ?? 0,
        output: expect.stringMatching(step.prints ?? /(?:)/),
      });
    }
    const [out, err] = [stdout, stderr].map((text) => comparableOutput(text, workspace.dir));
    results.push({ run: step.run, code, out, err });
  }
  if (backend && side === 'tfledger')
    await expectAllAccountedFor(ledger, workspace.env.TFLEDGER_STATE!, steps);
  const inRoot = `$ENGINE -chdir=${root}`;
  return {
    results,
    state: comparableValue(await plain(`${inRoot} state pull </dev/null`), workspace.dir),
    files: comparableValue(
      JSON.stringify(await filesIn(workspace.dir, (path) => plain(`${inRoot} show -json ${path}`))),
      workspace.dir,
    ),
  };
}
