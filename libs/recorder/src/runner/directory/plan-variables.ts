import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringifyJson } from '#core';
import { ephemeralVariables, type Plan } from '#terraform';
import { EngineArguments } from '../engine/arguments.js';
import type { Job } from '../job.js';
import { configurationFiles, readEach } from './files.js';

/** Arguments to plan again with a plan's variables. Those come first, so that the user's own, such as a fresh credential, win. */
export async function withPlanVariables(
  { janitor, settings }: Job,
  plan: Plan,
  args: EngineArguments,
): Promise<EngineArguments> {
  const ephemeral = readEach(configurationFiles(settings.directory), ephemeralVariables);
  const values = plan.variables
    .filter(({ name }) => !ephemeral.includes(name))
    .map(({ name, value }) => [name, value]);
  const path = join(janitor.directory, 'run.tfvars.json');
  await writeFile(path, stringifyJson(Object.fromEntries(values)));
  return EngineArguments.parse([`-var-file=${path}`, ...args.words()]);
}
