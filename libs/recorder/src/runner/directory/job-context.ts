import type { Environment } from '#local';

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

/** For these events GITHUB_SHA is the default branch's, and workflows check out the commit that the event is about. */
const ABOUT_ANOTHER_COMMIT = ['pull_request_target', 'issue_comment', 'workflow_run', 'repository_dispatch'];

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

export function ciBranch(env: Environment): string | undefined {
  return BRANCH_VARIABLES.map((name) => env[name]).find(Boolean);
}

/** The commit that the job checks out unless it is told otherwise, and where. */
export function ciCheckout(env: Environment): { commit?: string; root?: string } | undefined {
  if (env.CI_COMMIT_SHA) return { commit: env.CI_COMMIT_SHA, root: env.CI_PROJECT_DIR };
  if (ABOUT_ANOTHER_COMMIT.includes(env.GITHUB_EVENT_NAME ?? '')) return undefined;
  return { commit: env.GITHUB_SHA, root: env.GITHUB_WORKSPACE };
}
