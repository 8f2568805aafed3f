import { basename } from 'node:path';
import { assignedStrings, ephemeralVariables } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import { LOADED_BY_DEFAULT } from '../engine/piped-inputs.js';
import type { RunSettings } from '../settings.js';
import { configurationFiles, filesIn, readEach, readEachInput } from './files.js';

/**
 * The values given to ephemeral variables. The tap sees those that reach a provider, but a diagnostic can
 * also quote one that went to a provisioner, and there may be no tap.
 */
export async function ephemeralInputs(
  { directory, place, env }: RunSettings,
  args: EngineArguments,
): Promise<string[]> {
  const names = readEach(configurationFiles(directory), ephemeralVariables);
  if (names.length === 0) return [];

  const typed = names.flatMap((name) => [
    env[`TF_VAR_${name}`] ?? '',
    ...args
      .values('var')
      .flatMap((text) => (text.startsWith(`${name}=`) ? [text.slice(name.length + 1)] : [])),
  ]);
  const loaded = filesIn(directory, (name) => LOADED_BY_DEFAULT.test(name)).map((path) => basename(path));
  const assigned = (name: string, text: string): string[] => assignedStrings(name, text, names);
  return [
    ...typed.flatMap((text) => [text, ...assignedStrings('', `value = ${text}`, ['value'])]),
    ...(await readEachInput(place, [...loaded, ...args.values('var-file')], assigned)),
  ];
}
