import { Command, InvalidArgumentError, Option } from 'commander';
import { LedgerError } from '#core';
import type { CommonOptions } from './common-options.js';
import { stateFor } from './directory-state.js';
import { locatedState } from './located-state.js';

export type { CommonOptions };

export interface StateOptions extends CommonOptions {
  readonly state?: string;
}

const CHDIR_HINT = `-chdir is only for the commands that run the engine: plan, apply, destroy, resume, drift check, doubts adopt and, after --, orphans remove and migrate.
Run the others in that directory, or name its state with --state.
`;

/** A command that explains why it refuses `-chdir`, which the engine takes with any command. */
export function baseCommand(name: string, description: string): Command {
  return new Command(name).description(description).configureOutput({
    outputError: (text, write) => write(/unknown option '--?chdir[=']/.test(text) ? text + CHDIR_HINT : text),
  });
}

/** A command that talks to a ledger. */
export function ledgerCommand(name: string, description: string): Command {
  return baseCommand(name, description)
    .option('--json', 'print JSON')
    .option('-y, --yes', 'answer yes to any question');
}

/** The engine's `-chdir`. Only commands that run the engine take it, so only they load the runner. */
export async function chdirIn(words: readonly string[]): Promise<string | undefined> {
  if (!words.some((word) => /^--?chdir(=|$)/.test(word))) return undefined;
  return (await import('#recorder')).EngineArguments.parse(words).values('chdir').at(-1);
}

/** A command about one state. One that `runsEngine` finds a mirrored state for itself, after any `init`. */
export function stateCommand(name: string, description: string, { runsEngine = false } = {}): Command {
  return ledgerCommand(name, description)
    .option(
      '--state <name>',
      "the state (default: TFLEDGER_STATE, tfledger.yaml, or else the directory's backend)",
    )
    .hook('preAction', async (parent, command) => {
      // A parent's hook runs too, and leaves the work to its subcommand's.
      if (parent !== command) return;
      // A scope wins over the state of the directory or the environment.
      if (command.opts().scope !== undefined) return;
      const directory = (await chdirIn(command.args)) ?? '.';
      // A subcommand's `--state` may have been taken by its parent.
      const options = command.optsWithGlobals<StateOptions>();
      const named = await stateFor(directory, options.state);
      const isLocated = options.state === undefined && !runsEngine;
      const state = isLocated ? await locatedState(directory, named, options) : named;
      command.setOptionValueWithSource('state', state, options.state === undefined ? 'implied' : 'cli');
    });
}

export function stateName({ state }: StateOptions): string {
  if (state !== undefined) return state;
  throw new LedgerError('invalid', 'no_state', 'No state is named.', {
    remedy:
      'Pass --state NAME, set TFLEDGER_STATE, or write state: NAME in tfledger.yaml. List the states with: tfledger states',
  });
}

export function atOption(): Option {
  return new Option('--at <when>', 'a version, a time such as 2026-03-01T14:30Z, or an age such as 2d');
}

export function revealOption(): Option {
  return new Option('--reveal', 'show secrets; this is recorded, and closed to readers');
}

export function reasonOption(): Option {
  return new Option('--reason <text>', 'why; it is kept in the log');
}

export function noTapOption(): Option {
  return new Option('--no-tap', "record only the engine's messages, and not its calls to providers");
}

export function noReadBackOption(): Option {
  return new Option(
    '--no-read-back',
    'do not read objects before and after the apply; its side effects may then show as drift',
  );
}

export function overrideOption(): Option {
  return new Option(
    '--override <reason>',
    "as an admin, apply past the state's protections; this is recorded and announced",
  );
}

export function spoolOption(): Option {
  return new Option(
    '--spool <file>',
    'the records that the run kept on its own machine when it lost the server',
  );
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description}; may be repeated`).argParser((value, earlier: string[] = []) => [
    ...earlier,
    value,
  ]);
}

/** Commander would keep only the last, and a grant that lost a scope in silence is found out too late. */
export function scopeOption(description: string): Option {
  return new Option('--scope <glob>', description).argParser((glob, earlier?: string) => {
    if (earlier === undefined) return glob;
    throw new InvalidArgumentError(
      `There is already the scope '${earlier}'. Give one glob that covers both, or run the command once for each.`,
    );
  });
}

export function targetOption(): Option {
  return repeatable('--target <address>', 'only this module, resource or instance');
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}
