import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { requireTrustedName } from '#contract';
import { hasCode } from '#core';
import type { CommonOptions } from './common-options.js';
import { hasLedger, withLedger } from './connection.js';
import { hasCloudBackend } from './stand-in/backend-hint.js';

/** The runner is slow to load, so a directory where the engine has never run is told without it. */
function hasBeenUsed(directory: string): boolean {
  const names = [process.env.TF_DATA_DIR || '.terraform', 'terraform.tfstate'];
  return names.some((name) => existsSync(resolve(directory, name)));
}

/**
 * For a command that does not run the engine: the state that the directory's backend leads to. A `name` from the
 * environment or from tfledger.yaml gets the suffix of the selected workspace or, with the cloud protocol, must be its state.
 */
export async function locatedState(
  directory: string,
  name: string | undefined,
  options: CommonOptions,
): Promise<string | undefined> {
  const { env } = process;
  const hasWorkspace =
    Boolean(env.TF_WORKSPACE) ||
    existsSync(resolve(directory, env.TF_DATA_DIR || '.terraform', 'environment'));
  const isSettled = name !== undefined && !hasWorkspace && !hasCloudBackend(directory, env);
  if (isSettled || !hasBeenUsed(directory) || !hasLedger(env)) return name;
  const [{ knownHome, mirrorAt, stateOfWorkspace }, { nameInWorkspace }] = await Promise.all([
    import('#recorder'),
    import('#terraform'),
  ]);
  return withLedger(options, async ({ client, url }) => {
    const whereabouts = { directory: realpathSync.native(directory), env, ledger: { url } };
    const home = knownHome(whereabouts);
    if (home?.isHosted && home.cloud) return stateOfWorkspace(client, home.cloud.workspace, name);
    if (!home || home.isHosted) return name ?? home?.name;
    if (name !== undefined) return nameInWorkspace(name, home.workspace);
    const located = mirrorAt(whereabouts, home);
    const known = located && (await client.mirrors.find(located.location));
    if (known) requireTrustedName(known, located.name);
    return known?.state;
  }).catch((error: unknown) => {
    if (hasCode(error, 'foreign_backend', 'no_workspace', 'unknown_route')) return name;
    throw error;
  });
}
