import { rmSync } from 'node:fs';
import { Ledger, Program, describeWithTools } from '../support/index.js';

describeWithTools(['terraform', 'git'], 'a run in a container job', () => {
  it('has the commit of a checkout that git refuses, and says when it has only the word of the job', async () => {
    const ledger = await Ledger.start();
    const env = { GIT_CONFIG_NOSYSTEM: '1' };
    const workspace = ledger.workspace('terraform', 'job', { 'main.tf': '' }, env);
    const git = new Program(['git', '-c', 'user.name=t', '-c', 'user.email=t@example.com'], {
      cwd: workspace.dir,
      env: workspace.env,
    });
    for (const args of [
      ['init', '-b', 'main'],
      ['add', '.'],
      ['commit', '-m', 'First'],
    ])
      await git.run(args);
    const commit = (await git.run(['rev-parse', 'HEAD'])).stdout.trim();
    const job = {
      GIT_TEST_ASSUME_DIFFERENT_OWNER: '1',
      GITHUB_SHA: 'ab'.repeat(20),
      GITHUB_WORKSPACE: workspace.dir,
    };
    expect((await git.attempt(['status'], { env: job })).stderr).toContain('safe.directory');

    const cli = ledger.cliIn(workspace).with({ env: job });
    await cli.run(['plan']);
    rmSync(workspace.path('.git'), { recursive: true });
    expect((await cli.run(['plan'])).stderr).toContain('the commit that the CI job names');
    expect((await cli.json(['runs'])).map((run: any) => run.git)).toEqual([
      { commit: job.GITHUB_SHA, dirty: true, unchecked: 'commit' },
      { commit, branch: 'main', dirty: false },
    ]);
    expect((await cli.run(['runs'])).stdout).toContain('(commit unchecked)');
  });
});
