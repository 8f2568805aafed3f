// Getting a state into the ledger and out again with the engines' own commands.
import { rmSync } from 'node:fs';
import { describeEachEngine, describeWithTools, HTTP_BACKEND, Ledger, Workspace } from '../support/index.js';

const note = (text: string) => `resource "terraform_data" "note" { input = "${text}" }\n`;
const MIGRATE = ['-migrate-state', '-force-copy'];
const expectNoChanges = (workspace: Workspace) => workspace.run(['plan', '-detailed-exitcode']);

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('migration', (engine) => {
  it('moves a local state in and out', async () => {
    const files = { 'main.tf': `${note('hello')}resource "random_pet" "a" {}` };
    const workspace = new Workspace(engine, { files, env: ledger.backendEnv(`${engine}/migrated`) });
    await workspace.init();
    await workspace.apply();
    const { resources } = await workspace.state();

    workspace.write({ 'backend.tf': HTTP_BACKEND });
    await workspace.init(...MIGRATE);
    expect(JSON.parse(String(await ledger.readState(`${engine}/migrated`))).resources).toEqual(resources);
    await expectNoChanges(workspace);

    for (const name of ['backend.tf', 'terraform.tfstate']) rmSync(workspace.path(name), { force: true });
    await workspace.init(...MIGRATE);
    expect(JSON.parse(workspace.read('terraform.tfstate')).resources).toEqual(resources);
    await expectNoChanges(workspace);
  });

  it('carries on from a state brought in by `tfledger import`, with its lineage and serial', async () => {
    const local = new Workspace(engine, { files: { 'main.tf': note('one') } });
    await local.apply();
    const { lineage, serial } = await local.state();

    const workspace = ledger.workspace(engine, `${engine}/imported`, { 'main.tf': note('two') });
    await ledger.cliIn(workspace).run(['import', local.path('terraform.tfstate')]);
    await workspace.init();
    expect((await workspace.apply()).stdout).toContain('0 added, 1 changed');
    expect(await workspace.state()).toMatchObject({ lineage, serial: serial + 1 });
  });

  it('takes `state push -force` of an older and of a foreign state, and keeps what they replaced', async () => {
    const workspace = ledger.workspace(engine, `${engine}/pushed`, { 'main.tf': note('one') });
    const cli = ledger.cliIn(workspace);
    await workspace.init();
    await workspace.apply();
    const older = await workspace.state();
    for (const text of ['two', 'three']) {
      workspace.write({ 'main.tf': note(text) });
      await workspace.apply();
    }

    const foreign = { ...older, lineage: 'another-lineage', resources: [] };
    workspace.write({ 'older.json': JSON.stringify(older), 'foreign.json': JSON.stringify(foreign) });
    await workspace.run(['state', 'push', '-force', 'older.json']);
    const blame = await cli.json(['blame', 'terraform_data.note', 'input']);
    expect(blame.map((change: any) => change.after)).toEqual(['one', 'two', 'three', 'one']);
    await workspace.run(['state', 'push', '-force', 'foreign.json']);
    expect(await workspace.state()).toMatchObject({ lineage: 'another-lineage', resources: [] });
    expect((await cli.run(['export', '--at', '3'])).stdout).toContain('three');
  });
});

describeWithTools(['tofu'], 'state that OpenTofu encrypts', () => {
  const encryption = (fallback = '') => `
    terraform {
      encryption {
        key_provider "pbkdf2" "k" {
          passphrase = "example-passphrase-not-secret"
          iterations = 200000
        }
        method "unencrypted" "plain" {}
        method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
        state {
          method = method.aes_gcm.m
          ${fallback}
        }
      }
    }`;

  it('is stored as opaque, and never read as "everything was deleted"', async () => {
    const workspace = ledger.workspace('tofu', 'encrypted', { 'main.tf': note('one') });
    const cli = ledger.cliIn(workspace);
    await workspace.init();
    await workspace.apply();
    workspace.write({
      'key.tf': encryption('fallback { method = method.unencrypted.plain }'),
      'main.tf': note('two'),
    });
    await workspace.apply();
    workspace.write({ 'key.tf': encryption(), 'main.tf': note('three') });
    await workspace.apply();
    await expectNoChanges(workspace);

    expect(String(await ledger.readState('encrypted'))).toContain('encrypted_data');
    expect(await ledger.eventTypes('encrypted')).not.toContain('ResourceRemoved');
    expect((await cli.attempt(['resources'])).output).toMatch(/encrypted by OpenTofu/i);
    expect(await cli.json(['resources', '--at', '1'])).toHaveLength(1);
  });
});
