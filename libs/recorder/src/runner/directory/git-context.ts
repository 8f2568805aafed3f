import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { promisify } from 'node:util';
import { hasCode } from '#core';
import type { Environment } from '#local';
import type { RunContext } from '#recording';
import { COMMIT, findCheckout, readHead, type Checkout, type Head } from './git-files.js';
import { ciBranch, ciCheckout, ciUrl } from './job-context.js';

type GitContext = RunContext['git'];

const GIT_TIMEOUT_MS = 10_000;
const GIT_OUTPUT_BYTES = 64 * 1024 * 1024;
const STATUS = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=all'];
/** A changed file, or a new one that the engine or Terragrunt would read. */
const DIRTY =
  /^([12u] |\? (?!(.*[/"])?\.(terraform|terragrunt-cache|terragrunt-stack)\/).*(\.(tf|tofu|tfvars)|terragrunt\.hcl)(\.json)?"?$)/m;
const SHA256_LENGTH = 64;
const SHA256_CONFIG = '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n';

async function status(cwd: string, env: Environment, ...flags: string[]): Promise<string> {
  const options = { cwd, env: { ...env, LC_ALL: 'C' }, timeout: GIT_TIMEOUT_MS, maxBuffer: GIT_OUTPUT_BYTES };
  return (await promisify(execFile)('git', [...STATUS, ...flags], options)).stdout;
}

/** The end of a sentence. */
function reasonFor(failure: unknown): string {
  if (hasCode(failure, 'ENOENT')) return 'git is not installed';
  const { killed, stderr } = failure as { killed?: boolean; stderr?: string };
  return killed ? 'git status took too long' : `git said "${stderr?.trim().split('\n')[0] ?? ''}"`;
}

/**
 * Git refuses another user's repository because its configuration can name programs to run. So it is given a
 * repository of our own, with that one's objects and index and none of its settings or hooks. Submodules have
 * settings too, and are not entered: with any, "clean" cannot be known.
 */
async function isForeignCheckoutDirty(
  checkout: Checkout,
  { commit }: Head,
  env: Environment,
): Promise<boolean | undefined> {
  const own = await mkdtemp(join(tmpdir(), 'git-status-'));
  try {
    await mkdir(join(own, 'refs'));
    await writeFile(join(own, 'HEAD'), `${commit}\n`);
    await writeFile(join(own, 'config'), commit.length === SHA256_LENGTH ? SHA256_CONFIG : '');
    for (const name of ['objects', 'info'])
      await symlink(join(checkout.commonDirectory, name), join(own, name));
    const places = {
      GIT_DIR: own,
      GIT_WORK_TREE: checkout.root,
      GIT_INDEX_FILE: join(checkout.gitDirectory, 'index'),
    };
    const changes = await status(checkout.root, { ...env, ...places }, '--ignore-submodules=dirty');
    return DIRTY.test(changes) || (existsSync(join(checkout.root, '.gitmodules')) ? undefined : false);
  } finally {
    await rm(own, { recursive: true, force: true });
  }
}

/** Where git is missing, GitHub's checkout action unpacks an archive and leaves no repository. */
function namedByCi(directory: string, env: Environment, warn: (text: string) => void): GitContext {
  const { commit = '', root = '' } = ciCheckout(env) ?? {};
  if (COMMIT.test(commit) && existsSync(root) && (directory + sep).startsWith(realpathSync(root) + sep)) {
    warn('There is no git repository here. The run has the commit that the CI job names, unchecked.');
    return { commit, branch: ciBranch(env), dirty: true, unchecked: 'commit' };
  }
  if (ciUrl(env)) warn('There is no git repository here, so the run has no commit.');
  return undefined;
}

async function withoutGitStatus(
  failure: unknown,
  directory: string,
  env: Environment,
  warn: (text: string) => void,
): Promise<GitContext> {
  const reason = reasonFor(failure);
  const checkout = reason.includes('not a git repository (or any') ? undefined : findCheckout(directory);
  if (!checkout) return namedByCi(directory, env, warn);
  const head = readHead(checkout);
  if (!head) return void warn(`The run has no commit, because ${reason}.`);

  const known = { commit: head.commit, branch: head.branch ?? ciBranch(env) };
  const dirty = /dubious ownership|unsafe repository/.test(reason)
    ? await isForeignCheckoutDirty(checkout, head, env).catch(() => undefined)
    : undefined;
  if (dirty !== undefined) return { ...known, dirty };
  warn(`It is not known whether there are uncommitted changes, because ${reason}.`);
  return { ...known, dirty: true, unchecked: 'changes' };
}

/** Undefined outside a repository and before its first commit. What cannot be known is said through `warn`. */
export async function gitContext(
  directory: string,
  env: Environment,
  warn: (text: string) => void,
): Promise<GitContext> {
  try {
    const changes = await status(directory, env);
    const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(changes)?.[1];
    const branch = /^# branch\.head (?!\(detached\))(.+)$/m.exec(changes)?.[1] ?? ciBranch(env);
    return commit === undefined ? undefined : { commit, branch, dirty: DIRTY.test(changes) };
  } catch (failure) {
    return withoutGitStatus(failure, realpathSync(directory), env, warn);
  }
}
