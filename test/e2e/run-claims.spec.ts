// What is said of a run: what it changes, who took each step, and from which commit.
import { rmSync } from 'node:fs';
import { describeEachEngine, describeWithTools, Ledger, Program } from '../support/index.js';
import { latestRun, runsOf } from '../support/recorded-runs.js';

const APPLY = ['apply', '-auto-approve'];
const FILES = `variable "text" { default = "a" }
resource "local_file" "a" {
  count    = 2
  filename = "a\${count.index}.txt"
  content  = "a"
}
output "text" { value = var.text }
output "same" { value = 1 }
`;
const NOTHING = { plan: 'complete', targeted: false, objects: {}, outputs: 0, actions: 0, drift: 0 };

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('"no changes"', (engine) => {
  it('is said only when the engine says it', async () => {
    const state = `${engine}/effects`;
    const workspace = ledger.workspace(engine, state, { 'main.tf': FILES });
    const cli = ledger.cliIn(workspace);
    const last = () => latestRun(ledger, state);
    await cli.run(APPLY);

    expect((await cli.run(['plan'])).stdout).toContain('No changes.');
    expect((await last()).effects).toEqual({ ...NOTHING, text: 'no changes' });

    expect((await cli.run([...APPLY, '-var=text=b'])).stdout).toMatch(
      /Changes to Outputs:\s+~ text = "a" -> "b"\n\n/,
    );
    expect(await last()).toMatchObject({
      effects: { ...NOTHING, outputs: 1, text: '1 output change' },
      plan: { outputs: [{ name: 'text', action: 'update' }] },
    });
    expect((await last()).changes).toEqual({});
    expect((await cli.run(['versions'])).stdout).toMatch(/^2 .* 1 output change /m);

    for (const name of ['a0.txt', 'a1.txt']) rmSync(workspace.path(name));
    await cli.attempt(['drift', 'check', '-var=text=b']);
    expect((await last()).effects).toEqual({
      ...NOTHING,
      drift: 2,
      findings: 2,
      text: '2 real findings, 2 differ from state',
    });

    const refreshed = await cli.run([...APPLY, '-refresh-only', '-var=text=b']);
    expect(refreshed.stdout.match(/has been deleted/g)).toHaveLength(2);
    expect((await cli.run(['run', (await last()).id])).stdout).toMatch(
      /Plan: +2 refreshed into state[^]*refresh +local_file.a\[0\] +gone/,
    );

    // The engine saves the plan that fails in a resource, and none for a configuration that it cannot load.
    for (const broken of [
      'resource "terraform_data" "b" { input = tonumber(var.text) }',
      'locals { a = local.b }',
    ]) {
      workspace.write({ 'broken.tf': broken });
      expect((await cli.attempt(['plan'])).code).toBe(1);
      expect((await last()).effects).toMatchObject({ plan: 'failed', text: 'plan failed' });
    }
    expect((await cli.run(['runs'])).stdout.match(/no changes/g)).toHaveLength(1);
  });
});

describeWithTools(['terraform'], 'a plan that only invokes an action', () => {
  it('counts it, and its state is listed though it has no version', async () => {
    const action = 'action "local_command" "a" {\n config {\n command = "true"\n }\n}';
    const cli = ledger.cliIn(ledger.workspace('terraform', 'action', { 'main.tf': action }));
    expect((await cli.run(['plan', '-invoke=action.local_command.a'])).stdout).toContain(
      'Actions: 1 to invoke',
    );
    expect(await latestRun(ledger, 'action')).toMatchObject({
      effects: { ...NOTHING, actions: 1, text: '1 action' },
      plan: { actions: [{ address: 'action.local_command.a' }] },
    });
    expect(await cli.json(['states'])).toContainEqual(
      expect.objectContaining({ name: 'action', version: 0 }),
    );
  });
});

describeWithTools(['terraform', 'git'], 'a saved plan', () => {
  it('is credited to the commit that it was made from, or to none if that is not known', async () => {
    const holding = (input: string) => ({
      'main.tf': `resource "terraform_data" "a" { input = "${input}" }`,
    });
    const workspace = ledger.workspace('terraform', 'credit', {
      ...holding('main'),
      '.gitignore': '.terraform*\n*.plan',
    });
    const git = new Program(['git', '-c', 'user.name=t', '-c', 'user.email=t@example.com'], {
      cwd: workspace.dir,
      env: workspace.env,
    });
    const commit = async (): Promise<string> => {
      await git.run(['add', '.']);
      await git.run(['commit', '-m', 'Change']);
      return (await git.run(['rev-parse', 'HEAD'])).stdout.trim();
    };
    const cliOf = async (name: string, role: string) => {
      const { token } = await ledger.api('/tokens', { body: { name, role } });
      return ledger.cliIn(workspace).with({ env: { TFLEDGER_TOKEN: token } });
    };
    const [ann, bob] = [await cliOf('ann', 'planner'), await cliOf('bob', 'writer')];
    await git.run(['init', '-b', 'main']);
    const main = await commit();
    await git.run(['switch', '-c', 'topic']);
    workspace.write(holding('topic'));
    const topic = await commit();
    await ann.run(['plan', '-out=topic.plan']);
    await git.run(['switch', 'main']);

    expect((await bob.run(['apply', 'topic.plan'])).stderr).toContain(
      `made from commit ${topic.slice(0, 8)} on topic, but ${main.slice(0, 8)} on main is checked out`,
    );
    expect(await bob.json(['blame', 'terraform_data.a', 'input'])).toMatchObject([
      { after: 'topic', commit: topic, actor: 'bob' },
    ]);
    const [{ id }] = await runsOf(ledger, 'credit');
    expect((await bob.run(['run', id])).stdout).toMatch(
      /Commit: +\w+ on topic\n[^]*Planned: +by ann\nApproved: .* by bob \(saved-plan\)\nApplied: +by bob, from \w+ on main\n/,
    );

    await workspace.run(['plan', '-out=plain.plan']);
    expect((await bob.run(['apply', 'plain.plan'])).stderr).toContain('will name no commit');
    const { items } = await ledger.api('/states/credit/versions');
    expect(items.map((version: any) => version.commit)).toEqual([topic, undefined]);
  });
});
