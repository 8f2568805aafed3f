import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { orUndefined } from '#core';
import { engineNamed, findEngineProgram, type EngineName, type Environment } from '#local';

/** Each engine names itself at the top. Its providers' registry tells too, unless the configuration names one. */
function writerOfLockFile(directory: string): EngineName | undefined {
  const text = orUndefined(() => readFileSync(join(directory, '.terraform.lock.hcl'), 'utf8')) ?? '';
  const named = engineNamed(/^#.*"(\w+) init"/.exec(text)?.[1]);
  return named ?? (/^provider "registry\.opentofu\.org\//m.test(text) ? 'tofu' : undefined);
}

/** As far as can be told without running anything. */
export function likelyEngine(directory: string, env: Environment): EngineName | undefined {
  return engineNamed(env.TFLEDGER_ENGINE) ?? writerOfLockFile(directory);
}

/** The same for every command in a directory, so that a plan is made by the engine that ran `init`. */
export function chooseEngine(calledAs: string, directory: string, env: Environment): Promise<string> {
  return findEngineProgram(env, {
    named: engineNamed(calledAs),
    preferred: writerOfLockFile(directory),
    isEngine: async (program) => (await import('#recorder')).isEngineProgram(program),
  });
}
