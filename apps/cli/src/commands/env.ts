import { Option, type Command } from 'commander';
import { backendEnvironment } from '#client';
import { hasCode, LedgerError } from '#core';
import { findServer } from '../connection.js';
import { stateCommand, stateName, type StateOptions } from '../options.js';
import { remark, report } from '../output/terminal.js';

const SHELLS = {
  sh: (name, value) => `export ${name}='${value.replaceAll("'", `'\\''`)}'`,
  fish: (name, value) => `set -gx ${name} '${value.replace(/['\\]/g, '\\$&')}'`,
  powershell: (name, value) => `$env:${name} = '${value.replace(/['\u2018-\u201b]/g, '$&$&')}'`,
} satisfies Record<string, (name: string, value: string) => string>;

interface EnvOptions extends StateOptions {
  readonly shell: keyof typeof SHELLS;
}

async function printEnvironment(options: EnvOptions): Promise<void> {
  const state = stateName(options);
  const server = await findServer();
  if (!server) {
    throw new LedgerError(
      'unavailable',
      'no_server',
      'The engine needs a running server, and none was found.',
      {
        remedy: 'Start one with tfledger serve, or set TFLEDGER_URL and TFLEDGER_TOKEN.',
      },
    );
  }
  // A bad token or name is better found here than through the engine, which shows only a status number.
  await server.client.states.get(state).catch((error: unknown) => {
    if (!hasCode(error, 'unknown_state')) throw error;
    remark(`${state} is a new state; the first apply creates it.`);
  });
  const variables = {
    ...backendEnvironment(server.url, state, await server.tokens.current()),
    TFLEDGER_STATE: state,
    ...(!process.env.TFLEDGER_URL && { TFLEDGER_LOCAL_URL: server.url }),
  };
  report(options, variables, () =>
    Object.entries(variables).map(([name, value]) => SHELLS[options.shell](name, value)),
  );
}

export function envCommand(): Command {
  return stateCommand('env', 'print the variables that point the engine at a state, for eval')
    .addOption(
      new Option('--shell <shell>', 'the syntax to print').choices(Object.keys(SHELLS)).default('sh'),
    )
    .action(printEnvironment);
}
