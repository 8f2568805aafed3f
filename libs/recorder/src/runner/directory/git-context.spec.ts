import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../../../../test/support/index.js';
import { gitContext } from './git-context.js';

/** Git's own switch for treating a repository as another user's, which needs no second user. */
const FOREIGN = { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' };
const NO_GIT = { PATH: '/nowhere' };
const SHA = 'ab'.repeat(20);

function setUp() {
  const cwd = tempDir('git');
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    GIT_CEILING_DIRECTORIES: join(cwd, '..'),
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, env })
      .toString()
      .trim();
  const warnings: string[] = [];
  const context = (more = {}, directory = cwd) =>
    gitContext(directory, { ...env, ...more }, (text) => warnings.push(text));
  const write = (name: string, text = '') => writeFileSync(join(cwd, name), text);
  const commitFirst = (...flags: string[]) => {
    git('init', '-q', '-b', 'release/1', ...flags);
    write('main.tf', '# one');
    git('add', '.');
    git('commit', '-q', '-m', 'First');
    return git('rev-parse', 'HEAD');
  };
  return { cwd, git, context, warnings, write, commitFirst };
}

describe("a run's commit", () => {
  it.each([{}, FOREIGN])('has its branch, and new configuration counts as dirty (%j)', async (owner) => {
    const { cwd, git, context, warnings, write, commitFirst } = setUp();
    expect(await context(owner)).toBeUndefined();

    const commit = commitFirst();
    mkdirSync(join(cwd, '.terraform'));
    for (const name of ['saved.plan', '.terraform/module.tf']) write(name);
    expect(await context(owner)).toEqual({ commit, branch: 'release/1', dirty: false });

    git('checkout', '-q', '--detach');
    write('new.tf');
    expect(await context({ ...owner, CI_COMMIT_REF_NAME: 'topic' })).toEqual({
      commit,
      branch: 'topic',
      dirty: true,
    });
    expect(warnings).toEqual([]);
  });

  it("is read in another user's linked worktree, from packed references and with SHA-256", async () => {
    const { git, context, commitFirst } = setUp();
    const commit = commitFirst('--object-format=sha256');
    const linked = join(tempDir('linked'), 'tree');
    git('worktree', 'add', '-q', '-b', 'topic', linked);
    git('pack-refs', '--all');
    mkdirSync(join(linked, 'infra'));
    expect(await context(FOREIGN, join(linked, 'infra'))).toEqual({ commit, branch: 'topic', dirty: false });
    writeFileSync(join(linked, 'main.tf'), '# two');
    expect(await context(FOREIGN, join(linked, 'infra'))).toMatchObject({ dirty: true });
  });

  it("runs no program that another user's repository names", async () => {
    const { cwd, git, context, write, commitFirst } = setUp();
    const commit = commitFirst();
    write('.git/info/attributes', '* filter=own');
    git('config', 'core.fsmonitor', 'touch monitored; false');
    git('config', 'filter.own.clean', 'touch filtered; cat');
    utimesSync(join(cwd, 'main.tf'), 0, 0);
    const ran = () => ['monitored', 'filtered'].filter((name) => existsSync(join(cwd, name)));

    expect(await context(FOREIGN)).toMatchObject({ commit, dirty: false });
    expect(ran()).toEqual([]);
    await context();
    expect(ran()).toEqual(['monitored', 'filtered']);
  });

  it('is not called clean without git, or with submodules that cannot be entered', async () => {
    const { context, warnings, write, commitFirst } = setUp();
    const unchecked = { commit: commitFirst(), branch: 'release/1', dirty: true, unchecked: 'changes' };
    expect(await context({ ...NO_GIT, GITHUB_SHA: SHA })).toEqual(unchecked);
    write('.gitmodules');
    expect(await context(FOREIGN)).toEqual(unchecked);
    expect(warnings).toEqual([
      expect.stringContaining('git is not installed'),
      expect.stringContaining('ownership'),
    ]);
  });

  it("is the CI job's word only in the job's checkout, and for an event about that commit", async () => {
    const { cwd, context, warnings } = setUp();
    const job = {
      GITHUB_SHA: SHA,
      GITHUB_WORKSPACE: cwd,
      GITHUB_REF_NAME: 'main',
      TFLEDGER_CI_URL: 'https://ci.example',
    };
    expect(await context(job)).toEqual({ commit: SHA, branch: 'main', dirty: true, unchecked: 'commit' });
    expect(await context({ ...job, GITHUB_EVENT_NAME: 'pull_request_target' })).toBeUndefined();
    expect(await context({ ...job, GITHUB_WORKSPACE: tempDir('other') })).toBeUndefined();
    expect(warnings).toEqual(
      ['unchecked', 'no commit', 'no commit'].map((word) => expect.stringContaining(word)),
    );
  });
});
