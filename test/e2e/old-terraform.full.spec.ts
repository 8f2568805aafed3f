import {
  HTTP_BACKEND,
  Ledger,
  Program,
  Workspace,
  describeWithTools,
  requireTool,
} from '../support/index.js';

describeWithTools(['terraform-0.12.31', 'terraform'], '`tfledger env` with Terraform 0.12', () => {
  it('sets up the backend with its lock, and leaves nothing behind for the next state', async () => {
    const ledger = await Ledger.start();
    const workspace = new Workspace('terraform-0.12.31', {
      files: { 'main.tf': `${HTTP_BACKEND}output "a" { value = 1 }` },
    });
    const cli = ledger.cliIn(workspace);
    const { stdout, stderr } = await cli.run(['env', '--state', 'old/network']);
    expect(stderr).toContain('.terraform');
    const shell = new Program(['/bin/sh', '-ec'], { cwd: workspace.dir, env: workspace.env });
    await shell.run([
      'eval "$1"; "$0" init -input=false; "$0" apply -auto-approve',
      workspace.enginePath,
      stdout,
    ]);
    expect(await ledger.cli.json(['versions', '--state', 'old/network'])).toMatchObject([
      { operation: 'apply', engineVersion: '0.12.31' },
    ]);

    const old = await cli.json(['env', '--state', 'old/network']);
    const current = cli.with({ env: { TFLEDGER_ENGINE: requireTool('terraform') } });
    expect(await current.json(['env', '--state', 'new'])).not.toHaveProperty('TF_CLI_ARGS_init');
    expect(await current.json(['env', '--state', 'new'], { env: old })).toMatchObject({
      TF_CLI_ARGS_init: '-no-color',
    });
    expect(await current.json(['env', '--backend-config'], { env: old })).toEqual(old);
  });
});
