import type { Command } from 'commander';
import { stateCommand } from '../options.js';
import { withRunSettings, type RunOptions } from '../run-settings.js';

type Name = 'plan' | 'apply' | 'destroy';

async function run(name: Name, given: string[], options: RunOptions, command: Command): Promise<void> {
  if (given.includes('-help')) command.help();
  const runner = await import('#runner');
  const args = runner.EngineArguments.parse(given);
  const words = [
    ...args.without('chdir').words(),
    ...(options.json ? ['-json'] : []),
    ...(options.yes && name !== 'plan' ? ['-auto-approve'] : []),
    '--',
    ...args.operands,
  ];
  process.exitCode = await withRunSettings(options, args.values('chdir').at(-1), (settings) =>
    name === 'plan' ? runner.planCommand(settings, words) : runner.applyCommand(settings, name, words),
  );
}

function engineCommand(name: Name, description: string): Command {
  return stateCommand(name, description)
    .argument('[arguments...]', `those of the engine's own ${name}, such as -var or -target, and -chdir=DIR`)
    .option('--no-tap', "record only the engine's messages, and not its calls to providers")
    .allowUnknownOption()
    .action((given: string[], options: RunOptions, command: Command) => run(name, given, options, command));
}

export function planCommand(): Command {
  return engineCommand('plan', 'run the engine’s plan, and record it');
}

export function applyCommand(): Command {
  return engineCommand('apply', 'plan and apply, or apply a saved plan, recording every provider call');
}

export function destroyCommand(): Command {
  return engineCommand('destroy', 'destroy everything in the state, recording every provider call');
}
