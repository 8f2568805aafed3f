import { join } from 'node:path';
import { backendEnvironment } from '#client';
import type { Environment } from '#local';
import type { RunSettings } from '../settings.js';
import { writeCloudSettings } from '../workspaces/engine-settings.js';
import type { Tools } from './with-tools.js';

/** Has the engine reach the ledger under the host name of a `cloud` block or a `remote` backend. */
export function cloudEnvironment(
  { settings: { place, env, ledger }, engine, janitor }: Omit<Tools, 'workingDirectory'>,
  hostname: string,
  token: string,
): Environment {
  const access = { engine: engine.name, cwd: place.cwd, env, hostname, url: ledger.url, token };
  return writeCloudSettings(access, join(janitor.directory, 'cloud.tfrc'));
}

/** Points the engine at a hosted state, by the protocol that its backend speaks. */
export function ledgerEnvironment(
  tools: Omit<Tools<RunSettings>, 'workingDirectory'>,
  token: string,
): Environment {
  const { ledger, cloud } = tools.settings;
  return cloud
    ? cloudEnvironment(tools, cloud.hostname, token)
    : backendEnvironment(ledger.url, ledger.state, token);
}
