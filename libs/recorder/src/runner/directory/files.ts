import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { orUndefined } from '#core';
import { isConfigurationFile } from '#terraform';
import type { Place } from '../engine/engine-command.js';
import { pathFrom, readInput } from '../engine/piped-inputs.js';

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
  // A pipe would be empty for the engine.
  const readFile = (path: string): T[] =>
    statSync(path).isFile() ? read(basename(path), legacyHookDecode(readFileSync(path))) : [];
  return paths.flatMap((path) => orUndefined(() => readFile(path)) ?? []);
}

/** The same for the files that flags name, which may be pipes. */
export async function readEachInput<T>(
  place: Place,
  names: readonly string[],
  read: (name: string, text: string) => T[],
): Promise<T[]> {
  const inputs = await Promise.all(names.map((name) => readInput(pathFrom(place, name))));
  return inputs.flatMap(
    (bytes, index) => orUndefined(() => bytes && read(names[index] ?? '', legacyHookDecode(bytes))) ?? [],
  );
}
