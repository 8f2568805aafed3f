import { resolve } from 'node:path';
import { isJsonObject, LedgerError, orUndefined } from '#core';
import type { Environment } from '#local';
import type { Janitor } from '../../tap/janitor.js';
import { verifyInstalled } from '../../tap/providers/installed.js';
import { providerEnvironment, providerLog } from '../../tap/providers/provider-log.js';
import { RealProvider } from '../../tap/providers/real-provider.js';
import { SchemaCache } from '../../tap/providers/schema-cache.js';
import { Tap } from '../../tap/proxy/tap.js';
import { SCHEMA_CACHE_DIRECTORY } from '../paths.js';
import { notify, type RunSettings } from '../settings.js';
import type { WorkingDirectory } from './working-directory.js';

/** Providers that the user runs, as under a debugger. The engine keeps using those. */
export function ownReattachments(env: Environment): Record<string, unknown> {
  const given = orUndefined((): unknown => JSON.parse(env.TF_REATTACH_PROVIDERS || '{}'));
  if (isJsonObject(given)) return given;
  throw new LedgerError('invalid', 'bad_reattach', 'TF_REATTACH_PROVIDERS is not a JSON object.', {
    remedy: 'Correct it or unset it.',
  });
}

/** Checks each installed provider against the lock file, and puts the tap in its place. */
export async function openTap(
  settings: RunSettings,
  workingDirectory: WorkingDirectory,
  janitor: Janitor,
): Promise<Tap> {
  const { directory, env, terminal } = settings;
  const installed = await Promise.all(
    workingDirectory.installedProviders.map((provider) =>
      verifyInstalled(workingDirectory.dataDirectory, provider),
    ),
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
  if (!failure) return new Tap(janitor.directory, providers);
  await Promise.all(providers.map((provider) => provider.close()));
  throw failure.reason;
}
