import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { LedgerError } from '#core';
import { findEngineProgram, trailThrough, type Environment } from '#local';
import { holdsAny, isEngineProgram } from './engine-program.js';
import type { Place } from './engine-command.js';
import { chdirFlag, Engine, type EngineName } from './engine.js';
import { LOG_OVERRIDES, overriddenProviders } from './overridden-providers.js';

const VERSION_LINE = /^(Terraform|OpenTofu) v(\d+\.\d+\.\S+)/m;
const VERSION_TIMEOUT_MS = 120_000;
/** A wrapper may write to /dev/stderr, which Node's sockets do not allow. */
const THROUGH_A_PIPE = '"$@" 2>&1 | command -p cat';

/** The scripts of setup-terraform and setup-opentofu find the engine in the folder that a variable names. */
const SETUP_ACTIONS = { TERRAFORM_CLI_PATH: 'terraform-bin', TOFU_CLI_PATH: 'tofu-bin' };

/** For a command of our own, whose output a wrapper must not pass to later steps of the job. */
export const NO_STEP_OUTPUT: Environment = { GITHUB_OUTPUT: devNull };

/** Those scripts pass on neither signals nor exit codes, so the engine is run without them. */
async function behindSetupAction(program: string, env: Environment): Promise<string> {
  for (const [variable, name] of Object.entries(SETUP_ACTIONS)) {
    const engine = env[variable] && resolve(join(env[variable], name));
    if (engine && existsSync(engine) && (await holdsAny(program, [`process.env.${variable}`]))) return engine;
  }
  return program;
}

async function versionOf(
  program: string,
  place: Place,
  env: Environment,
): Promise<{ name: EngineName; version: string; overridden: string[] }> {
  const quiet = {
    ...env,
    ...NO_STEP_OUTPUT,
    ...trailThrough(program, env),
    // Terraform would otherwise ask its makers for the newest version, and wait for the answer.
    CHECKPOINT_DISABLE: '1',
    TF_CLI_ARGS: undefined,
    TF_CLI_ARGS_version: undefined,
    ...LOG_OVERRIDES,
  };
  let cause: unknown;
  try {
    const options = { cwd: place.cwd, env: quiet, timeout: VERSION_TIMEOUT_MS };
    const words = ['-c', THROUGH_A_PIPE, 'tfledger', program, ...chdirFlag(place), 'version'];
    const { stdout } = await promisify(execFile)('/bin/sh', words, options);
    const [, product, version] = VERSION_LINE.exec(stdout) ?? [];
    const name = product === 'OpenTofu' ? 'tofu' : 'terraform';
    if (version) return { name, version, overridden: overriddenProviders(stdout) };
  } catch (error) {
    cause = error;
  }
  throw new LedgerError('invalid', 'bad_engine', `${program} does not answer as Terraform or OpenTofu.`, {
    remedy: `See what "${program} version" says.`,
    cause,
  });
}

/** TFLEDGER_ENGINE, or else the engine on PATH; `preferred` decides when both are. */
export async function findEngine(
  place: Place,
  env: Environment,
  preferred: EngineName = 'terraform',
): Promise<Engine> {
  const found = await findEngineProgram(env, { preferred, isEngine: isEngineProgram });
  const program = await behindSetupAction(found, env);
  const [release, isItself] = await Promise.all([versionOf(program, place, env), isEngineProgram(program)]);
  return new Engine(program, release.name, release.version, !isItself, release.overridden);
}
