import { ciUrl } from './job-context.js';

describe('the context of a job', () => {
  it('links to the CI job, and to nothing that is not a web page', () => {
    const github = { GITHUB_SERVER_URL: 'https://ci.example', GITHUB_REPOSITORY: 'a/b', GITHUB_RUN_ID: '7' };
    expect(ciUrl(github)).toBe('https://ci.example/a/b/actions/runs/7');
    expect(ciUrl({ ...github, GITHUB_RUN_ID: undefined })).toBeUndefined();
    expect(ciUrl({ BUILD_URL: 'javascript:alert(1)' })).toBeUndefined();
  });
});
