import { readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import which from 'which';
import { LedgerError, orUndefined } from '#core';
import type { Environment } from './directories.js';

export type EngineName = 'terraform' | 'tofu';

const ENGINE_NAMES: readonly EngineName[] = ['terraform', 'tofu'];
/** The programs that tfledger has started as the engine on the way to this process, the first one first. */
const TRAIL = 'TFLEDGER_ENGINE_TRAIL';
const MAX_TRAIL = 6;
const OWN_FILE = 'tfledger-engine.js';
const MAX_SCRIPT_BYTES = 64 * 1024;
/** In a line that is no comment. */
const CALLS_US =
  /^(?!\s*#).*\btfledger(-engine(\.js)?(?![\w./-])|(\.js)?["']? +(plan\b|apply\b|destroy\b|"?\$[@*1]))/m;
const INSTALL_ONE = 'Install Terraform or OpenTofu, or set TFLEDGER_ENGINE to its path.';

export interface EngineChoice {
  /** Only this engine will do. */
  readonly named?: EngineName | undefined;
  /** Decides when both are on PATH. */
  readonly preferred?: EngineName | undefined;
  /** Whether a program is Terraform or OpenTofu itself. It is slow, and asked only inside another engine command. */
  readonly isEngine: (program: string) => Promise<boolean>;
}

export function engineNamed(path: string | undefined): EngineName | undefined {
  return ENGINE_NAMES.find((name) => name === basename(path ?? ''));
}

export function engineTrail(env: Environment): string[] {
  return env[TRAIL]?.split(delimiter).filter(Boolean) ?? [];
}

/** For the environment of `program`. If that turns out to call tfledger-engine, the call then gets past it. */
export function trailThrough(program: string, env: Environment): Environment {
  return { [TRAIL]: [...engineTrail(env), program].join(delimiter) };
}

/** tfledger-engine of any installation, a link to it, or a script that plainly calls it, as npm's shims do. */
export function isStandIn(program: string): boolean {
  const isOurs = orUndefined(() => {
    if (basename(realpathSync(program)) === OWN_FILE) return true;
    return statSync(program).size <= MAX_SCRIPT_BYTES && CALLS_US.test(readFileSync(program, 'utf8'));
  });
  return isOurs === true;
}

/** A name with a slash is a path. */
export function programsNamed(name: string, env: Environment): string[] {
  return (which.sync(name, { path: env.PATH, all: true, nothrow: true }) ?? []).map((path) => resolve(path));
}

function noEngine(message: string): LedgerError {
  return new LedgerError('invalid', 'no_engine', message, { remedy: INSTALL_ONE });
}

/** TFLEDGER_ENGINE, or else the engine on PATH, and never tfledger-engine. */
export async function findEngineProgram(env: Environment, choice: EngineChoice): Promise<string> {
  const { named, isEngine } = choice;
  const trail = engineTrail(env);
  if (trail.length >= MAX_TRAIL) throw noEngine(`${trail.at(-1)} keeps calling tfledger-engine back.`);

  const variable = env.TFLEDGER_ENGINE;
  const chosen = named && (engineNamed(variable) ?? named) !== named ? undefined : variable;
  const candidates = chosen ? programsNamed(chosen, env) : [];
  if (chosen && candidates.length === 0)
    throw noEngine(`TFLEDGER_ENGINE names ${chosen}, which was not found or cannot be run.`);

  const only = named ?? engineNamed(chosen);
  const first = engineNamed(trail.at(-1)) ?? choice.preferred ?? 'terraform';
  const names = only ? [only] : [...new Set([first, ...ENGINE_NAMES])];
  let passed: string | undefined;
  for (const name of names) {
    for (const program of [...candidates.splice(0), ...programsNamed(name, env)]) {
      if (isStandIn(program)) continue;
      if (!trail.includes(program) || (await isEngine(program))) return program;
      passed ??= program;
    }
    // The call may be a provisioner's and not the wrapper's own, so that gets a second try before the other engine.
    if (passed && trail.indexOf(passed) === trail.lastIndexOf(passed)) break;
  }
  if (passed) return passed;
  throw noEngine(
    only
      ? `There is no ${only} on PATH, other than tfledger-engine.`
      : 'Neither terraform nor tofu is on PATH.',
  );
}
