import { assignedStrings, ephemeralVariables } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import type { RunSettings } from '../settings.js';
import { configurationFiles, filesIn, readEach, readEachInput } from './files.js';

const LOADED_BY_DEFAULT = /^(terraform|.*\.auto)\.tfvars(\.json)?$/;

/**
 * The values given to ephemeral variables. The tap sees those that reach a provider, but a diagnostic can
 * also quote one that went to a provisioner, and there may be no tap.
 */
export async function ephemeralInputs(
  { directory, place, env }: RunSettings,
  args: EngineArguments,
): Promise<string[]> {
  const names = readEach(configurationFiles(directory), (name, text) =>
    text.includes('ephemeral') ? ephemeralVariables(name, text) : [],
  );
  if (names.length === 0) return [];

  const typed = names.flatMap((name) => [
    env[`TF_VAR_${name}`] ?? '',
    ...args
      .values('var')
      .flatMap((text) => (text.startsWith(`${name}=`) ? [text.slice(name.length + 1)] : [])),
  ]);
  const assigned = (name: string, text: string): string[] => assignedStrings(name, text, names);
  return [
    ...typed.flatMap((text) => [text, ...assignedStrings('', `value = ${text}`, ['value'])]),
    ...readEach(
      filesIn(directory, (name) => LOADED_BY_DEFAULT.test(name)),
      assigned,
    ),
    ...(await readEachInput(place, args.values('var-file'), assigned)),
  ];
}
