import {
  CLI_PATH,
  Ledger,
  Program,
  Workspace,
  describeEachEngine,
  describeWithTools,
  HTTP_BACKEND,
  stateOf,
} from '../support/index.js';
import { inTerminal } from '../support/terminal.js';
import { runsOf } from '../support/recorded-runs.js';

const USE = 'resource "terraform_data" "a" { triggers_replace = terraform.workspace }\n';
const STOPPED = { code: 1, stderr: expect.stringContaining('TF_WORKSPACE=default') };
const CONFIRMED = { env: { TF_WORKSPACE: 'default' } };

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a configuration that uses terraform.workspace', (engine) => {
  async function appliedLocally(name: string) {
    const local = new Workspace(engine, { files: { 'main.tf': USE } });
    if (name !== 'default') await local.run(['workspace', 'new', name]);
    await local.apply();
    return local;
  }

  it('stops before it would replace the objects of an imported workspace, until it names that workspace', async () => {
    const local = await appliedLocally('prod');
    const workspace = ledger.workspace(engine, `${engine}/prod`, { 'main.tf': USE });
    const cli = ledger.cliIn(workspace);
    const imported = await cli.run(['import', local.path('terraform.tfstate.d/prod/terraform.tfstate')]);
    expect(imported.stderr).toContain('main.tf uses terraform.workspace');

    for (const args of [['plan'], ['apply', '--yes'], ['destroy', '-auto-approve'], ['drift', 'check']])
      expect(await cli.attempt(args, { input: 'default\n' })).toMatchObject(STOPPED);
    expect(await runsOf(ledger, `${engine}/prod`)).toEqual([]);
    expect((await workspace.run(['plan'])).stdout).toContain('1 to destroy');
    const other = { env: { TF_WORKSPACE: 'prod' } };
    expect((await workspace.attempt(['plan'], other)).stderr).toContain('workspaces not supported');

    workspace.write({
      'main.tf': `# was terraform.workspace\n${USE.replace('terraform.workspace', '"prod"')}`,
    });
    await cli.run(['plan', '-detailed-exitcode']);
    expect(await cli.attempt(['plan'], other)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('workspaces not supported'),
    });
  });

  it('asks after a migration until a whole apply was confirmed, and again after a push', async () => {
    const local = await appliedLocally('default');
    const env = ledger.backendEnv(`${engine}/migrated`);
    local.write({ 'backend.tf': HTTP_BACKEND });
    await local.run(['init', '-migrate-state', '-force-copy'], { env });
    const cli = ledger.cliIn(local).with({ env });

    await cli.run(['apply', '--yes', '-target=terraform_data.a'], CONFIRMED);
    await cli.run(['plan', '-out=saved'], CONFIRMED);
    expect(await cli.attempt(['apply', 'saved'])).toMatchObject(STOPPED);
    await cli.run(['apply', 'saved'], CONFIRMED);
    expect((await cli.run(['plan'])).stderr).not.toContain('workspace');

    local.write({ pushed: stateOf(1, {}) });
    await local.run(['state', 'push', '-force', 'pushed'], { env });
    expect(await cli.attempt(['plan'])).toMatchObject(STOPPED);
  });

  it('goes on, with a warning, once the plain engine has applied a migrated state here', async () => {
    const local = await appliedLocally('default');
    const env = ledger.backendEnv(`${engine}/applied-since`);
    local.write({ 'backend.tf': HTTP_BACKEND, 'more.tf': 'resource "terraform_data" "more" {}' });
    await local.run(['init', '-migrate-state', '-force-copy'], { env });
    await local.run(['apply', '-auto-approve'], { env });
    const { stderr } = await ledger.cliIn(local).run(['plan', '-detailed-exitcode'], { env });
    expect(stderr).toContain('copied from elsewhere');
  });

  it('goes on with a state that was always applied here, even without a lock', async () => {
    const workspace = ledger.workspace(engine, `${engine}/always`, { 'main.tf': USE });
    const cli = ledger.cliIn(workspace);
    expect((await cli.run(['plan'])).stderr.match(/is always "default"/g)).toHaveLength(1);
    await workspace.apply('-lock=false');
    expect((await cli.run(['plan', '-detailed-exitcode'])).stderr).not.toContain('workspace');
  });
});

describeWithTools(['terraform', 'python3'], 'a state that was written without an apply', () => {
  it('is held by a use in a module only while the module is called', async () => {
    await ledger.writeState('modules', stateOf(7, {}));
    const workspace = ledger.workspace('terraform', 'modules', { 'inner/main.tf': USE, 'ignored.tofu': USE });
    const cli = ledger.cliIn(workspace);
    await workspace.init();
    workspace.write({ 'main.tf': 'module "inner" { source = "./inner" }' });
    expect(await cli.attempt(['plan'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('inner/main.tf uses'),
    });
    workspace.write({ 'main.tf': '' });
    await cli.run(['plan']);
  });

  it("is confirmed at a terminal by the workspace's name, and not by a yes", async () => {
    await ledger.writeState('asked', stateOf(7, {}));
    const workspace = ledger.workspace('terraform', 'asked', { 'main.tf': USE });
    const shell = new Program(['env'], { cwd: workspace.dir, env: ledger.cliIn(workspace).env });
    const atTerminal = (...args: string[]) => inTerminal(shell, [process.execPath, CLI_PATH, ...args]);
    expect((await atTerminal('plan', '-input=false').command.finished).code).toBe(1);
    for (const [answer, code] of [
      ['yes', 1],
      ['default', 0],
    ] as const) {
      const { command, type } = atTerminal('apply', '--yes');
      await type(/workspace you mean: /, `${answer}\n`);
      expect(await command.finished).toMatchObject({ code });
    }
  });
});
