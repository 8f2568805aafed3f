import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { RunContext } from '#api';
import type { Environment } from '#tap';

const GIT_TIMEOUT_MS = 10_000;
const GIT_OUTPUT_BYTES = 64 * 1024 * 1024;
/** A changed file, or a new one that the engine would read. */
const DIRTY = /^([12u] |\? (?!(.*\/)?\.terraform\/).*\.(tf|tofu|tfvars)(\.json)?"?$)/m;

/** CI systems check out a commit, and name the branch in one of these. */
const BRANCH_VARIABLES = [
  'GITHUB_HEAD_REF',
  'GITHUB_REF_NAME',
  'CI_COMMIT_REF_NAME',
  'BUILDKITE_BRANCH',
  'CIRCLE_BRANCH',
  'BITBUCKET_BRANCH',
  'BUILD_SOURCEBRANCHNAME',
  'BRANCH_NAME',
];

/** The first whose variables are all set is the job's link. */
const JOB_LINKS = [
  '{TFLEDGER_CI_URL}',
  '{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}',
  '{CI_JOB_URL}',
  '{BUILDKITE_BUILD_URL}',
  '{CIRCLE_BUILD_URL}',
  'https://bitbucket.org/{BITBUCKET_REPO_FULL_NAME}/pipelines/results/{BITBUCKET_BUILD_NUMBER}',
  '{SYSTEM_COLLECTIONURI}{SYSTEM_TEAMPROJECTID}/_build/results?buildId={BUILD_BUILDID}',
  '{BUILD_URL}',
];
const VARIABLE = /\{(\w+)\}/g;

export function ciUrl(env: Environment): string | undefined {
  return JOB_LINKS.filter((link) => [...link.matchAll(VARIABLE)].every(([, name = '']) => env[name]))
    .map((link) => link.replace(VARIABLE, (_match, name: string) => env[name] ?? ''))
    .find((url) => /^https?:\/\//.test(url));
}

/** Undefined outside a repository, before its first commit, or without git. */
export async function gitContext(cwd: string, env: Environment): Promise<RunContext['git']> {
  const args = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=all'];
  const options = { cwd, env, timeout: GIT_TIMEOUT_MS, maxBuffer: GIT_OUTPUT_BYTES };
  const { stdout } = await promisify(execFile)('git', args, options).catch(() => ({ stdout: '' }));
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(stdout)?.[1];
  const head = /^# branch\.head (?!\(detached\))(.+)$/m.exec(stdout)?.[1];
  const branch = head ?? BRANCH_VARIABLES.map((name) => env[name]).find(Boolean);
  return commit === undefined ? undefined : { commit, branch, dirty: DIRTY.test(stdout) };
}
