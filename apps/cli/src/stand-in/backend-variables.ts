import { backendEnvironment } from '#client';
import type { Environment } from '#local';
import { EngineArguments, httpAddresses, stateAtAddress } from '#recorder';
import { closeEmbeddedServer, findServer, hasLedger, withLedger, type Connection } from '../connection.js';
import { workingDirectory } from '../run-settings.js';
import type { Invocation } from './invocation.js';
import { dropSharedVariables, unitState } from './unit-state.js';

async function pointedAt({ url, tokens }: Connection, state: string): Promise<Environment> {
  const own = Object.entries(process.env).filter(([name, value]) => value || !name.startsWith('TF_HTTP_'));
  return { ...backendEnvironment(url, state, await tokens.current()), ...Object.fromEntries(own) };
}

/** The token goes to no address but the ledger's own. */
async function forAddresses(addresses: readonly string[]): Promise<Environment> {
  const server = await findServer();
  const states = addresses.map((address) => server && stateAtAddress(server.url, address));
  const [state] = states;
  return server && state && !states.includes(undefined) ? pointedAt(server, state) : process.env;
}

/** Gives `run` the environment, with those of a hosted state's backend variables that the user has not set. */
export async function withBackendVariables<Result>(
  { chdir, command, args }: Invocation,
  run: (env: Environment) => Promise<Result>,
): Promise<Result> {
  const { env } = process;
  const directory = workingDirectory(chdir ?? '.');
  const initArgs = command === 'init' ? EngineArguments.forCommand(command, args, env) : undefined;
  const configured = httpAddresses(directory, env, initArgs);
  if (!configured) return run(env);
  await dropSharedVariables(directory);
  const isSetUp = env.TF_HTTP_ADDRESS && env.TF_HTTP_PASSWORD;
  if (isSetUp || !(hasLedger(env) || env.TFLEDGER_DATA)) return run(env);

  const fromVariables = [env.TF_HTTP_ADDRESS, env.TF_HTTP_LOCK_ADDRESS, env.TF_HTTP_UNLOCK_ADDRESS];
  const addresses = [...configured, ...fromVariables.flatMap((address) => address || [])];
  if (addresses.length > 0) return run(await forAddresses(addresses));
  const state = await unitState(directory);
  if (state === undefined) return run(env);
  return withLedger({}, async (connection) => run(await pointedAt(connection, state))).finally(
    closeEmbeddedServer,
  );
}
