// A plan is a proposal: what it holds, and what it lacks, is not yet the state's.
import { rmSync } from 'node:fs';
import { describeWithTools, Ledger, Program } from '../support/index.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];
const SERVICE = restObject('service', 'name = "checkout", port = 443');
const KEPT = restObject('kept', 'n = 1');
const SENSITIVE = `variable "word" {
  default   = "checkout"
  sensitive = true
}
resource "terraform_data" "uses" { input = var.word }
`;

describeWithTools(['terraform', 'git'], 'a plan from another branch', () => {
  it('changes nothing that others see but its drift, until it is applied', async () => {
    const ledger = await Ledger.start();
    const { api, cli, workspace, state } = await RuledStack.start(ledger, 'terraform', SERVICE + KEPT, '');
    const git = new Program(['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com'], {
      cwd: workspace.dir,
      env: { HOME: workspace.dir },
    });
    for (const args of [
      ['init', '-b', 'main'],
      ['commit', '--allow-empty', '-m', 'start'],
    ])
      await git.run(args);
    const shownService = async () => (await cli.run(['show', 'restapi_object.service'])).stdout;
    const orphans = async () => (await cli.json(['orphans'])).map(({ address }: any) => address);
    await cli.run(APPLY);

    await git.run(['checkout', '-b', 'unmerged']);
    api.objects.get('service')!.port = 22;
    api.objects.get('service')!.note = 'for checkout';
    workspace.write({
      'main.tf': restObject('service', 'name = "checkout", port = 443', 'lifecycle { ignore_changes = all }'),
      'word.tf': SENSITIVE,
    });
    await cli.run(['plan']);
    const run = await latestRun(ledger, state);

    expect(await shownService()).toContain('checkout');
    expect(await orphans()).toEqual([]);
    expect((await cli.attempt(['orphans', 'remove', '--forget', '--yes'])).stdout).not.toContain(
      'restapi_object.kept',
    );
    expect(await cli.json(['resources'])).toHaveLength(2);
    const findings = await cli.json(['drift']);
    expect(findings).toMatchObject([{ address: 'restapi_object.service', real: true }]);
    const ofRun = [
      findings,
      await ledger.api(`/runs/${run.id}/changes`),
      await ledger.api(`/runs/${run.id}/calls`),
    ];
    expect(JSON.stringify(ofRun)).toContain('for (sensitive)');
    expect(JSON.stringify(ofRun)).not.toContain('checkout');

    // On the branch that is applied, a plan tells of orphans, and its secrets still wait for its apply.
    await git.run(['checkout', 'main']);
    await cli.run(['plan']);
    expect(await orphans()).toEqual(['restapi_object.kept']);
    expect(await shownService()).toContain('checkout');

    await git.run(['checkout', 'unmerged']);
    await cli.run(APPLY);
    expect(await shownService()).not.toContain('checkout');

    // Now the other branch is the one that was applied.
    await git.run(['checkout', 'main']);
    rmSync(workspace.path('word.tf'));
    await cli.run(['plan']);
    await cli.run(['rebuild']);
    expect(await orphans()).toEqual([]);
    expect(await shownService()).not.toContain('checkout');
  });
});
