import type { RunContext } from '#recording';
import { gitContext } from '../directory/git-context.js';
import { notify, type RunSettings } from '../settings.js';
import { findUnit } from './find-unit.js';
import { copyAround } from './layout.js';

/**
 * Where a run's configuration comes from. Terragrunt's copy may be outside the user's repository, or be a clone of the
 * module's, so the commit is the unit's. A resume has the inputs of the run that it finishes, and so its dependencies.
 */
export async function sourceContext(
  settings: RunSettings,
  isResume: boolean,
): Promise<Pick<RunContext, 'git' | 'terragrunt'>> {
  const { directory, env } = settings;
  const warn = (text: string): void => notify(settings, text);
  const copy = copyAround(directory);
  if (!copy) return { git: await gitContext(directory, env, warn) };
  const unit = findUnit(copy, env);
  if (unit === undefined) {
    warn(
      'Warning: the Terragrunt unit that this directory is a copy of was not found, so the run has no commit and no ' +
        "dependencies. Run the command inside the unit's repository.",
    );
    return { terragrunt: {} };
  }
  const [git, dependencies] = await Promise.all([
    gitContext(unit, env, warn),
    isResume ? undefined : (await import('./dependencies.js')).dependenciesOf(settings, unit, copy),
  ]);
  return { git, terragrunt: { unit, dependencies } };
}
