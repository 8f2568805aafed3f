import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../../../test/support/index.js';
import { ciUrl, gitContext } from './job-context.js';

describe('the context of a job', () => {
  it('links to the CI job, and to nothing that is not a web page', () => {
    const github = { GITHUB_SERVER_URL: 'https://ci.example', GITHUB_REPOSITORY: 'a/b', GITHUB_RUN_ID: '7' };
    expect(ciUrl(github)).toBe('https://ci.example/a/b/actions/runs/7');
    expect(ciUrl({ ...github, GITHUB_RUN_ID: undefined })).toBeUndefined();
    expect(ciUrl({ BUILD_URL: 'javascript:alert(1)' })).toBeUndefined();
  });

  it('names the commit and the branch, and counts new configuration as dirty', async () => {
    const cwd = tempDir('git');
    const env = { PATH: process.env.PATH, HOME: cwd, GIT_CEILING_DIRECTORIES: join(cwd, '..') };
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd,
        env,
      }).toString();
    expect(await gitContext(cwd, env)).toBeUndefined();

    git('init', '-q', '-b', 'release/1');
    git('commit', '-q', '--allow-empty', '-m', 'First');
    mkdirSync(join(cwd, '.terraform'));
    for (const name of ['saved.plan', '.terraform/module.tf']) writeFileSync(join(cwd, name), '');
    const commit = git('rev-parse', 'HEAD').trim();
    expect(await gitContext(cwd, env)).toEqual({ commit, branch: 'release/1', dirty: false });

    git('checkout', '-q', '--detach');
    writeFileSync(join(cwd, 'new.tf'), '');
    expect(await gitContext(cwd, { ...env, CI_COMMIT_REF_NAME: 'topic' })).toEqual({
      commit,
      branch: 'topic',
      dirty: true,
    });
  });
});
