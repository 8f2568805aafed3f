import { Option, type Command } from 'commander';
import { backendEnvironment } from '#client';
import { hasCode, LedgerError } from '#core';
import { findServer, type Connection } from '../../connection.js';
import { backendFlags, ignoresBackendVariables, ownInitFlags } from '../../old-terraform.js';
import { stateCommand, stateName, type StateOptions } from '../../options.js';
import { remark, report } from '../../output/terminal.js';

const SHELLS = {
  sh: (name, value) => `export ${name}='${value.replaceAll("'", `'\\''`)}'`,
  fish: (name, value) => `set -gx ${name} '${value.replace(/['\\]/g, '\\$&')}'`,
  powershell: (name, value) => `$env:${name} = '${value.replace(/['\u2018-\u201b]/g, '$&$&')}'`,
} satisfies Record<string, (name: string, value: string) => string>;

interface EnvOptions extends StateOptions {
  readonly shell: keyof typeof SHELLS;
  readonly backendConfig?: boolean;
  readonly hostname?: string;
}

/** TF_CLI_ARGS_init, if it has to change. */
async function initFlags(
  backend: Record<string, string>,
  options: EnvOptions,
): Promise<Record<string, string>> {
  const own = ownInitFlags(process.env);
  if (!options.backendConfig && !(await ignoresBackendVariables(process.env)))
    return own === (process.env.TF_CLI_ARGS_init ?? '').trim() ? {} : { TF_CLI_ARGS_init: own };
  remark(
    'Terraform before 0.13.2 ignores the TF_HTTP variables, so init gets them as -backend-config flags, and stores ' +
      'the token in .terraform and in plan files. For another state or token, run "terraform init -reconfigure".',
  );
  return { TF_CLI_ARGS_init: `${own} ${backendFlags(backend)}`.trim() };
}

async function httpVariables(server: Connection, options: EnvOptions): Promise<Record<string, string>> {
  const state = stateName(options);
  // A bad token or name is better found here than through the engine, which shows only a status number.
  const summary = await server.client.states.get(state).catch((error: unknown) => {
    if (!hasCode(error, 'unknown_state')) throw error;
    remark(`${state} is a new state; the first apply creates it.`);
  });
  if (summary?.mirror) {
    throw new LedgerError(
      'conflict',
      'state_mirrored',
      `${state} lives at ${summary.mirror.location}, so the engine needs nothing from here.`,
      {
        remedy: 'To move it here, run: tfledger migrate',
      },
    );
  }
  const backend = backendEnvironment(server.url, state, await server.tokens.current());
  return {
    ...backend,
    ...(await initFlags(backend, options)),
    TFLEDGER_STATE: state,
    ...(!process.env.TFLEDGER_URL && { TFLEDGER_LOCAL_URL: server.url }),
  };
}

async function printEnvironment(options: EnvOptions, namesState: boolean): Promise<void> {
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
  const cloud = namesState ? undefined : await import('../../cloud-variables.js');
  const hostname = cloud?.ledgerHostname(options.hostname, server.url);
  const variables = await (cloud && hostname
    ? cloud.cloudVariables(server, hostname)
    : httpVariables(server, options));
  report(options, variables, () =>
    Object.entries(variables).map(([name, value]) => SHELLS[options.shell](name, value)),
  );
}

export function envCommand(): Command {
  return stateCommand('env', 'print the variables that point the engine at a state, for eval')
    .addOption(
      new Option('--shell <shell>', 'the syntax to print').choices(Object.keys(SHELLS)).default('sh'),
    )
    .option('--backend-config', 'for Terraform before 0.13.2, if it is not the terraform on PATH')
    .addOption(
      new Option(
        '--hostname <host>',
        "for a cloud block or a remote backend with this hostname (default: the directory's)",
      ),
    )
    .action((options: EnvOptions, command: Command) =>
      printEnvironment(
        options,
        options.hostname === undefined && command.getOptionValueSource('state') === 'cli',
      ),
    );
}
