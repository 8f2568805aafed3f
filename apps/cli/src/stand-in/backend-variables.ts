import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backendEnvironment } from '#client';
import type { Environment } from '#local';
import {
  ANY_LEDGER,
  cloudHostOf,
  EngineArguments,
  httpAddresses,
  isLedgerHost,
  stateAtAddress,
  writeCloudSettings,
} from '#recorder';
import { closeEmbeddedServer, findServer, hasLedger, withLedger, type Connection } from '../connection.js';
import { workingDirectory } from '../run-settings.js';
import { likelyEngine } from './choose-engine.js';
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

async function withCloudSettings<Result>(
  directory: string,
  run: (env: Environment) => Promise<Result>,
): Promise<Result> {
  const { env } = process;
  const hostname = cloudHostOf(directory, env);
  if (hostname === undefined || !(hasLedger(env) || env.TFLEDGER_DATA)) return run(env);
  const use = async ({ url, tokens }: Connection): Promise<Result> => {
    const access = { engine: likelyEngine(directory, env), cwd: process.cwd(), env, hostname, url };
    const [token, scratch] = [await tokens.current(), mkdtempSync(join(tmpdir(), 'tfledger-settings-'))];
    try {
      return await run({ ...env, ...writeCloudSettings({ ...access, token }, join(scratch, 'cloud.tfrc')) });
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  };
  if (hostname === ANY_LEDGER) return withLedger({}, use).finally(closeEmbeddedServer);
  const server = await findServer();
  return server && isLedgerHost(hostname, server.url) ? use(server) : run(env);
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
  if (!configured) return withCloudSettings(directory, run);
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
