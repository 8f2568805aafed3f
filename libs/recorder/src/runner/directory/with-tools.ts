import { parseProviderSource } from '#terraform';
import { Janitor } from '../../tap/janitor.js';
import type { Engine } from '../engine/engine.js';
import { findEngine } from '../engine/find-engine.js';
import { withRereadableSettings } from '../engine/piped-inputs.js';
import type { UnlocatedSettings } from '../settings.js';
import { WorkingDirectory } from './working-directory.js';

/** All that running the engine in a directory takes. */
export interface Tools<Settings = UnlocatedSettings> {
  readonly settings: Settings;
  readonly workingDirectory: WorkingDirectory;
  readonly engine: Engine;
  readonly janitor: Janitor;
}

export async function withTools<Settings extends UnlocatedSettings, Result>(
  settings: Settings,
  use: (tools: Tools<Settings>) => Promise<Result>,
): Promise<Result> {
  const usesTofu = new WorkingDirectory(settings.directory, settings.env).lockedProviders.some(
    ({ source }) => parseProviderSource(source).host === 'registry.opentofu.org',
  );
  const janitor = new Janitor();
  try {
    const env = await withRereadableSettings(settings.place, settings.env, janitor.directory);
    const engine = await findEngine(settings.place, env, usesTofu ? 'tofu' : 'terraform');
    const workingDirectory = new WorkingDirectory(settings.directory, env, engine.overriddenProviders);
    return await use({ settings: { ...settings, env }, workingDirectory, engine, janitor });
  } finally {
    await janitor.close();
  }
}
