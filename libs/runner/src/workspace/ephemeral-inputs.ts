import { resolve } from 'node:path';
import { assignedStrings, ephemeralVariables } from '#terraform';
import type { EngineArguments } from '../engine/arguments.js';
import type { RunSettings } from '../settings.js';
import { configurationFiles, filesIn, pipedVariableFiles, readEach } from './files.js';

const LOADED_BY_DEFAULT = /^(terraform|.*\.auto)\.tfvars(\.json)?$/;

/**
 * The values given to ephemeral variables. The tap sees those that reach a provider, but a diagnostic can
 * also quote one that went to a provisioner, and there may be no tap.
 */
export function ephemeralInputs({ directory, env }: RunSettings, args: EngineArguments): string[] {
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
  const piped = pipedVariableFiles(directory, args);
  const named = args
    .values('var-file')
    .flatMap((name) => (piped.includes(name) ? [] : [resolve(directory, name)]));
  const files = [...filesIn(directory, (name) => LOADED_BY_DEFAULT.test(name)), ...named];
  return [
    ...typed.flatMap((text) => [text, ...assignedStrings('', `value = ${text}`, ['value'])]),
    ...readEach(files, (name, text) => assignedStrings(name, text, names)),
  ];
}
