import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import * as v from 'valibot';
import { getOrAdd, hasCode, LedgerError } from '#core';
import { findEngineProgram, trailThrough, type Environment } from '#local';
import { isEngineProgram } from '../engine/engine-program.js';
import { unitFile } from './layout.js';
import { flagValues, runningTerragrunt } from './process.js';

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
/** The flags that change what a configuration says. Their variables are inherited. */
const REPEATED_FLAGS = ['feature', 'experiment'];
/** These would have it render other units, write a file or start a server. */
const UNSET = ['TG_ALL', 'TG_GRAPH', 'TG_RENDER_WRITE', 'TG_RENDER_WITH_METADATA', 'TG_PROVIDER_CACHE'];

const blocks = <Block extends v.GenericSchema>(
  block: Block,
): v.NullishSchema<v.RecordSchema<v.StringSchema<undefined>, Block, undefined>, undefined> =>
  v.nullish(v.record(v.string(), block));

/** The parts that we read. The rest has the unit's inputs, and so may hold secrets. */
const RENDERED = v.object({
  dependency: blocks(
    v.object({
      config_path: v.nullish(v.string()),
      enabled: v.nullish(v.boolean()),
      skip: v.nullish(v.boolean()),
    }),
  ),
  download_dir: v.nullish(v.string()),
  generate: blocks(v.object({ path: v.string() })),
  remote_state: v.nullish(v.object({ backend: v.string(), config: blocks(v.unknown()) })),
  terraform: v.nullish(
    v.object({
      source: v.nullish(v.string()),
      extra_arguments: blocks(
        v.object({ commands: v.nullish(v.array(v.string())), env_vars: blocks(v.string()) }),
      ),
    }),
  ),
});

export type RenderedUnit = v.InferOutput<typeof RENDERED>;

const rendered = new Map<string, Promise<RenderedUnit>>();

async function askTerragrunt(file: string, env: Environment): Promise<RenderedUnit> {
  const terragrunt = runningTerragrunt();
  const engine = await findEngineProgram(env, { isEngine: isEngineProgram });
  const args = [
    ...['render', '--json', '--non-interactive', '--working-dir', dirname(file), '--config', file],
    // With nowhere to put a copy it reads no outputs, and leaves alone the copies in which other units are running.
    ...['--download-dir', join(devNull, 'none'), '--tf-path', engine],
    ...REPEATED_FLAGS.flatMap((name) => flagValues(terragrunt, name).map((value) => `--${name}=${value}`)),
  ];
  const unset = Object.fromEntries(UNSET.map((name) => [name, undefined]));
  try {
    const { stdout } = await promisify(execFile)(terragrunt?.program ?? 'terragrunt', args, {
      cwd: dirname(file),
      env: { ...env, ...unset, ...trailThrough(engine, env), CHECKPOINT_DISABLE: '1' },
      timeout: TIMEOUT_MS,
      maxBuffer: MAX_OUTPUT_BYTES,
    });
    // What `run_cmd` prints comes first. The configuration is one line.
    return v.parse(RENDERED, JSON.parse(stdout.slice(stdout.lastIndexOf('{"dependencies":'))));
  } catch (error) {
    // Its own words are not repeated, since they may quote a secret.
    const reason = hasCode(error, 'ENOENT')
      ? 'terragrunt is not on PATH'
      : `"terragrunt render --json" fails for ${file}`;
    throw new LedgerError('invalid', 'not_rendered', reason);
  }
}

/** A unit's configuration, with its includes merged and its functions called. The error's message ends a sentence. */
export function render(file: string, env: Environment): Promise<RenderedUnit> {
  return getOrAdd(rendered, file, () => askTerragrunt(file, env));
}

/** For the unit that Terragrunt is running. */
export function renderOwn(unit: string, env: Environment): Promise<RenderedUnit> {
  const named = flagValues(runningTerragrunt(), 'config').at(-1) ?? env.TG_CONFIG;
  return render(resolve(unit, named?.split('/').at(-1) || (unitFile(unit) ?? 'terragrunt.hcl')), env);
}

/** What a unit adds to the engine's environment for one command or, without `command`, for any. */
export function variablesOf({ terraform }: RenderedUnit, command?: string): Record<string, string> {
  return Object.fromEntries(
    Object.values(terraform?.extra_arguments ?? {})
      .filter(({ commands }) => command === undefined || commands?.includes(command))
      .flatMap(({ env_vars: variables }) => Object.entries(variables ?? {})),
  );
}
