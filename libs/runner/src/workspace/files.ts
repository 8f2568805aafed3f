import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { isConfigurationFile } from '#terraform';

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
