import type { Command } from 'commander';
import { noReadBackOption, noTapOption, stateCommand } from './options.js';
import { engineWords, withUnlocatedSettings, type RunOptions } from './run-settings.js';

type Name = 'plan' | 'apply' | 'destroy';

async function run(name: Name, given: string[], options: RunOptions, command: Command): Promise<void> {
  if (given.includes('-help')) command.help();
  const runner = await import('#recorder');
  const words = await engineWords(given, { json: options.json, yes: options.yes && name !== 'plan' });
  process.exitCode = await withUnlocatedSettings(options, given, (settings) =>
    name === 'plan' ? runner.planCommand(settings, words) : runner.applyCommand(settings, name, words),
  );
}

export function engineCommand(name: Name, description: string): Command {
  const engine = stateCommand(name, description, { runsEngine: true })
    .argument('[arguments...]', `those of the engine's own ${name}, such as -var or -target, and -chdir=DIR`)
    .addOption(noTapOption())
    .allowUnknownOption()
    .action((given: string[], options: RunOptions, command: Command) => run(name, given, options, command));
  return name === 'plan' ? engine : engine.addOption(noReadBackOption());
}
