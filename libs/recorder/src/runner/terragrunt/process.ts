import { readFileSync, readlinkSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { quote } from 'shlex';
import { orUndefined } from '#core';
import type { Environment } from '#local';
import { isCopy } from './layout.js';

/** Wrappers and shells may stand between Terragrunt and us. */
const MAX_ANCESTORS = 6;

/** The Terragrunt that started this process. */
export interface TerragruntProcess {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
}

/** Undefined without one, and where there is no /proc. */
export function runningTerragrunt(): TerragruntProcess | undefined {
  return orUndefined(() => {
    for (let [pid, step] = [process.ppid, 0]; pid > 0 && step < MAX_ANCESTORS; step++) {
      const program = readlinkSync(`/proc/${pid}/exe`);
      if (basename(program).startsWith('terragrunt')) {
        const args = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(1, -1);
        return { program, args, cwd: readlinkSync(`/proc/${pid}/cwd`) };
      }
      pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
    }
    return undefined;
  });
}

/** What it was given for a flag that takes a value. The words after `--` are the engine's. */
export function flagValues(terragrunt: TerragruntProcess | undefined, name: string): string[] {
  const args = terragrunt?.args ?? [];
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return own.flatMap((word, at) => {
    const [, flag, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    return flag === name ? (value ?? own[at + 1] ?? []) : [];
  });
}

/** Where it looks for units. */
export function workingDirectoryOf(terragrunt: TerragruntProcess, env: Environment): string {
  return resolve(terragrunt.cwd, flagValues(terragrunt, 'working-dir').at(-1) ?? env.TG_WORKING_DIR ?? '.');
}

/** What the user types before `apply` to record it through Terragrunt. `own` is our own command. */
export function terragruntCommand(directory: string, env: Environment, own: string): string | undefined {
  if (!isCopy(directory)) return undefined;
  const terragrunt = runningTerragrunt();
  if (!terragrunt) return env.TG_TF_PATH ? 'terragrunt' : `terragrunt run --tf-path ${own} --`;
  const given = flagValues(terragrunt, 'tf-path').at(-1);
  return given === undefined ? 'terragrunt' : `terragrunt run --tf-path ${quote(given)} --`;
}
