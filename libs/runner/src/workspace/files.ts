import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { isConfigurationFile } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';

/** The paths of the files that `wanted` names. Like the engine, it skips hidden files and editors' drafts. */
export function filesIn(directory: string, wanted: (name: string) => boolean): string[] {
  const names = existsSync(directory) ? readdirSync(directory) : [];
  return names.filter((name) => wanted(name) && !/^[.#]/.test(name)).map((name) => join(directory, name));
}

export function configurationFiles(directory: string): string[] {
  return filesIn(directory, isConfigurationFile);
}

/** Looks into files that the engine is about to read. One that is missing or broken is for the engine to report. */
export function readEach<T>(paths: readonly string[], read: (name: string, text: string) => T[]): T[] {
  return paths.flatMap((path) => {
    try {
      return read(basename(path), legacyHookDecode(readFileSync(path)));
    } catch {
      return [];
    }
  });
}

/** The `-var-file`s that are pipes, such as `<(sops -d secrets.tfvars)`. Only the plan may read one: it is empty after that. */
export function pipedVariableFiles(directory: string, args: EngineArguments): string[] {
  return args
    .values('var-file')
    .filter((name) => statSync(resolve(directory, name), { throwIfNoEntry: false })?.isFile() === false);
}

/** The variable flags that can be given to more than one command. */
export function repeatableVariables(directory: string, args: EngineArguments): string[] {
  const piped = pipedVariableFiles(directory, args).map((name) => `-var-file=${name}`);
  return args
    .only('var', 'var-file')
    .words()
    .filter((word) => !piped.includes(word));
}
