import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { cloudServices } from '#client';
import { replaceSecretFile, type EngineName, type Environment } from '#local';
import { isTokenVariable, mergeCliConfigs, tokenVariable } from '#terraform';
import { readEach } from '../directory/files.js';
import { pathFrom } from '../engine/piped-inputs.js';

const MAIN_FILES = {
  terraform: ['.terraformrc'],
  tofu: ['.tofurc', '.terraformrc'],
  either: ['.terraformrc', '.tofurc'],
};

export interface CloudAccess {
  /** While it is not known, the settings are those of whichever engine has any. */
  readonly engine: EngineName | undefined;
  readonly cwd: string;
  readonly env: Environment;
  readonly hostname: string;
  readonly url: string;
  readonly token: string;
}

/** In the engine's order. Naming one file hides all the others, saved logins included. */
function usersFiles({ engine, cwd, env }: CloudAccess): string[] {
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (named) return [pathFrom({ cwd }, named)];
  const home = env.HOME || homedir();
  const xdg = engine !== 'terraform' && env.XDG_CONFIG_HOME ? [join(env.XDG_CONFIG_HOME, 'opentofu')] : [];
  const files = MAIN_FILES[engine ?? 'either'].map((name) => join(home, name));
  const main = [...files, ...xdg.map((directory) => join(directory, 'tofurc'))]
    .filter(existsSync)
    .slice(0, 1);
  const directory = [join(home, '.terraform.d'), ...xdg].find(existsSync);
  const names = directory ? readdirSync(directory).filter((name) => /\.tfrc(\.json)?$/.test(name)) : [];
  return [...main, ...names.sort().map((name) => join(directory ?? '', name))];
}

/** The variables that give the engine the token, in place of any that the user has for that host. */
export function tokenVariables({ env, hostname, token }: CloudAccess): Record<string, string> {
  const names = Object.keys(env).filter((name) => isTokenVariable(name, hostname));
  // Without a token of ours, the engine may have a login of its own.
  return Object.fromEntries((token ? [...names, tokenVariable(hostname)] : []).map((name) => [name, token]));
}

/**
 * Writes the user's CLI configuration to `file`, with a `host` block that takes the place of discovery. Returns the
 * variables that have the engine use it.
 */
export function writeCloudSettings(access: CloudAccess, file: string): Record<string, string> {
  const { hostname, url, token } = access;
  const own = {
    host: { [hostname]: { services: cloudServices(url) } },
    // A shell between us and the engine may drop a variable with a port in its name.
    credentials: token && hostname.includes(':') ? { [hostname]: { token } } : null,
  };
  const texts = readEach(usersFiles(access), (_name, text) => [text]);
  replaceSecretFile(file, mergeCliConfigs(texts, own));
  return { TF_CLI_CONFIG_FILE: file, ...tokenVariables(access) };
}
