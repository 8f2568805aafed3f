import { execFile } from 'node:child_process';
import { createReadStream, existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { LedgerError } from '#core';
import type { Environment } from '#tap';
import { Engine, chdirFlag } from './engine.js';
import type { EngineName, Place } from './engine.js';
import { LOG_OVERRIDES, overriddenProviders } from './overridden-providers.js';

const VERSION_LINE = /^(Terraform|OpenTofu) v(\d+\.\d+\.\S+)/m;
const VERSION_TIMEOUT_MS = 120_000;
const READ_BYTES = 4 * 1024 * 1024;

/** Go writes the name of its main module into a program. */
const ENGINE_MODULES = ['\nmod\tgithub.com/hashicorp/terraform\t', '\nmod\tgithub.com/opentofu/opentofu\t'];

/** The scripts of setup-terraform and setup-opentofu find the engine in the folder that a variable names. */
const SETUP_ACTIONS = { TERRAFORM_CLI_PATH: 'terraform-bin', TOFU_CLI_PATH: 'tofu-bin' };

/** For a command of our own, whose output a wrapper must not pass to later steps of the job. */
export const NO_STEP_OUTPUT: Environment = { GITHUB_OUTPUT: devNull };

/** The first of the texts that the file holds. A file that may only be run holds none. */
async function firstIn(path: string, texts: readonly string[]): Promise<string | undefined> {
  const overlap = Math.max(...texts.map(({ length }) => length));
  let seam = Buffer.alloc(0);
  try {
    for await (const chunk of createReadStream(path, {
      highWaterMark: READ_BYTES,
    }) as AsyncIterable<Buffer>) {
      const across = Buffer.concat([seam, chunk.subarray(0, overlap)]);
      const found = texts.find((text) => across.includes(text) || chunk.includes(text));
      if (found !== undefined) return found;
      seam = Buffer.from(chunk.subarray(-overlap));
    }
  } catch {
    // It is taken for an unknown wrapper.
  }
  return undefined;
}

/** Those scripts pass on neither signals nor exit codes, so the engine is run without them. */
async function behindSetupAction(program: string, env: Environment): Promise<string> {
  for (const [variable, name] of Object.entries(SETUP_ACTIONS)) {
    const engine = env[variable] && resolve(join(env[variable], name));
    if (engine && existsSync(engine) && (await firstIn(program, [`process.env.${variable}`]))) return engine;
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
    // Terraform would otherwise ask its makers for the newest version, and wait for the answer.
    CHECKPOINT_DISABLE: '1',
    TF_CLI_ARGS: undefined,
    TF_CLI_ARGS_version: undefined,
    ...LOG_OVERRIDES,
  };
  let cause: unknown;
  try {
    const options = { cwd: place.cwd, env: quiet, timeout: VERSION_TIMEOUT_MS };
    const { stdout, stderr } = await promisify(execFile)(program, [...chdirFlag(place), 'version'], options);
    const [, product, version] = VERSION_LINE.exec(stdout) ?? [];
    const name = product === 'OpenTofu' ? 'tofu' : 'terraform';
    if (version) return { name, version, overridden: overriddenProviders(stderr) };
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
  const chosen = env.TFLEDGER_ENGINE;
  for (const name of chosen ? [chosen] : new Set([preferred, 'terraform', 'tofu'])) {
    const found = await which(name, { path: env.PATH, nothrow: true });
    if (found === null) continue;
    const program = await behindSetupAction(resolve(found), env);
    const [release, module] = await Promise.all([
      versionOf(program, place, env),
      firstIn(program, ENGINE_MODULES),
    ]);
    return new Engine(program, release.name, release.version, module === undefined, release.overridden);
  }
  const message = chosen
    ? `TFLEDGER_ENGINE names ${chosen}, which was not found or cannot be run.`
    : 'Neither terraform nor tofu is on PATH.';
  throw new LedgerError('invalid', 'no_engine', message, {
    remedy: 'Install Terraform or OpenTofu, or set TFLEDGER_ENGINE to its path.',
  });
}
