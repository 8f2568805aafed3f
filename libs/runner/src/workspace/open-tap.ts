import { join, resolve } from 'node:path';
import { LedgerError, isJsonObject } from '#core';
import { RealProvider, SchemaCache, Tap, providerEnvironment, providerLog, verifyInstalled } from '#tap';
import type { Environment, Janitor } from '#tap';
import { SCHEMA_CACHE_DIRECTORY } from '../paths.js';
import { notify } from '../settings.js';
import type { RunSettings } from '../settings.js';
import { readEach } from './files.js';
import type { WorkingDirectory } from './working-directory.js';

/** Providers that the user runs, as under a debugger. The engine keeps using those. */
export function ownReattachments(env: Environment): Record<string, unknown> {
  try {
    const given: unknown = JSON.parse(env.TF_REATTACH_PROVIDERS || '{}');
    if (isJsonObject(given)) return given;
  } catch {
    // Reported below.
  }
  throw new LedgerError('invalid', 'bad_reattach', 'TF_REATTACH_PROVIDERS is not a JSON object.', {
    remedy: 'Correct it or unset it.',
  });
}

/** The providers that the engine's own settings replace with a local build. */
function developmentOverrides(directory: string, env: Environment): string[] {
  const inHome = ['.terraformrc', '.tofurc', '.config/opentofu/tofurc'].map((name) =>
    join(env.HOME ?? '', name),
  );
  const files = env.TF_CLI_CONFIG_FILE ? [resolve(directory, env.TF_CLI_CONFIG_FILE)] : inHome;
  return readEach(files, (_name, text) => {
    const [block = ''] = /dev_overrides\s*\{[^}]*\}/.exec(text.replace(/^\s*(#|\/\/).*$/gm, '')) ?? [];
    return [...block.matchAll(/"([^"]+)"\s*=/g)].map(([, source = '']) => source);
  });
}

/** Checks each installed provider against the lock file, and puts the tap in its place. */
export async function openTap(
  settings: RunSettings,
  workspace: WorkingDirectory,
  janitor: Janitor,
): Promise<Tap> {
  const { directory, env, terminal } = settings;
  const replaced = [...Object.keys(ownReattachments(env)), ...developmentOverrides(directory, env)];
  const locked = workspace.installedProviders.filter(
    ({ source }) => !replaced.some((other) => `/${source}`.endsWith(`/${other.toLowerCase()}`)),
  );
  const installed = await Promise.all(
    locked.map((provider) => verifyInstalled(workspace.dataDirectory, provider)),
  );

  const processSettings = {
    directory,
    env: providerEnvironment(env),
    janitor,
    log: providerLog(env, env.TF_LOG_PATH && resolve(env.TF_LOG_PATH), (text) => terminal.err(text)),
    warn: (text: string) => notify(settings, text),
  };
  const cache = new SchemaCache(SCHEMA_CACHE_DIRECTORY, env);
  const opened = await Promise.allSettled(
    installed.map((provider) => RealProvider.open(provider, processSettings, cache)),
  );
  const providers = opened.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  const failure = opened.find((result) => result.status === 'rejected');
  if (!failure) return Tap.open(janitor.directory, providers);
  await Promise.all(providers.map((provider) => provider.close()));
  throw failure.reason;
}
