import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Environment } from '#local';
import { COMMIT } from './git-files.js';

const GIT_TIMEOUT_MS = 10_000;

/** `unknown` in a shallow clone, and where git does not work. */
export type Ancestry = 'has' | 'lacks' | 'unknown';

/** Whether the history of a checkout has each of these commits. */
export async function ancestryIn(
  cwd: string,
  env: Environment,
  commits: readonly string[],
): Promise<Map<string, Ancestry>> {
  // A partial clone would ask its remote for a commit that it lacks.
  const options = { cwd, env: { ...env, GIT_NO_LAZY_FETCH: '1' }, timeout: GIT_TIMEOUT_MS };
  const git = (...args: string[]): Promise<{ stdout: string }> => promisify(execFile)('git', args, options);
  const isWhole = (): Promise<boolean> =>
    git('rev-parse', '--is-shallow-repository').then(
      ({ stdout }) => stdout.trim() === 'false',
      () => false,
    );
  const found = new Map<string, Ancestry>();
  // Another runner named them, and anything else could be taken for an option.
  for (const commit of commits.filter((text) => COMMIT.test(text))) {
    const ancestry = await git('merge-base', '--is-ancestor', commit, 'HEAD').then(
      (): Ancestry => 'has',
      async ({ killed }: { killed?: boolean }) => (!killed && (await isWhole()) ? 'lacks' : 'unknown'),
    );
    found.set(commit, ancestry);
  }
  return found;
}
