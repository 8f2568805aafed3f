import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orUndefined } from '#core';
import { RULES_FILE, variablesNameALedger, type Environment } from '#local';
import { stateAtAddress } from '../directory/backend.js';
import { findUnit } from './find-unit.js';
import { CACHE, copyAround, unitFile } from './layout.js';
import { runningTerragrunt, workingDirectoryOf } from './process.js';
import { renderOwn, variablesOf, type RenderedUnit } from './render.js';

const ADDRESSES = ['TF_HTTP_ADDRESS', 'TF_HTTP_LOCK_ADDRESS', 'TF_HTTP_UNLOCK_ADDRESS'];
export const NAMING_VARIABLES = ['TFLEDGER_STATE', ...ADDRESSES];

/** To read the outputs of a dependency that has no copy, Terragrunt makes a directory with a number for a name. */
function isScratch(directory: string): boolean {
  return (
    /^\d+$/.test(basename(directory)) && (basename(dirname(directory)) === CACHE || !!runningTerragrunt())
  );
}

function namingVariables(env: Environment): string[] {
  const { TFLEDGER_URL: url, TF_HTTP_ADDRESS: address = '' } = env;
  const isLedger = variablesNameALedger(env) || Boolean(url && stateAtAddress(url, address));
  return (isLedger ? NAMING_VARIABLES : ['TFLEDGER_STATE']).filter((name) => env[name]);
}

async function ownConfiguration(
  unit: string | undefined,
  env: Environment,
): Promise<RenderedUnit | undefined> {
  return unit === undefined ? undefined : renderOwn(unit, env).catch(() => undefined);
}

/**
 * The variables that name a state, and that Terragrunt would give to other units as well. They are a unit's own if its
 * `env_vars` set them, or if Terragrunt was started in its directory, which only one unit can say.
 */
export async function sharedVariables(directory: string, env: Environment): Promise<string[]> {
  const names = namingVariables(env);
  if (names.length === 0) return [];
  const [copy, terragrunt] = [copyAround(directory), runningTerragrunt()];
  if (!copy && isScratch(directory)) return names;
  // Before 1.0, a unit without a `source` had no copy.
  if (!copy && !(terragrunt && unitFile(directory))) return [];
  const unit = copy ? findUnit(copy, env) : directory;
  const real = (path: string | undefined): string | undefined =>
    path && orUndefined(() => realpathSync(path));
  if (terragrunt && unit && real(unit) === real(workingDirectoryOf(terragrunt, env))) return [];
  const own = variablesOf((await ownConfiguration(unit, env)) ?? {});
  return names.filter((name) => own[name] !== env[name]);
}

/** Whether the directory's tfledger.yaml may have come with the module, which other units can use too. */
export async function sharesRulesFile(directory: string, env: Environment): Promise<boolean> {
  const copy = copyAround(directory);
  if (!copy) return false;
  const unit = findUnit(copy, env);
  if (unit !== undefined && existsSync(join(unit, RULES_FILE))) return false;
  const generated = Object.values((await ownConfiguration(unit, env))?.generate ?? {});
  return !generated.some(({ path }) => basename(path) === RULES_FILE);
}
