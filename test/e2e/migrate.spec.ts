import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describeWithTools, HTTP_BACKEND, Ledger, tempDir, Workspace } from '../support/index.js';
import { startHttp } from '../support/other-backends.js';

const data = (input: string) => ({ 'main.tf': `resource "terraform_data" "a" { input = "${input}" }` });
const inputOf = (state: string | Buffer | undefined) =>
  JSON.parse(String(state)).resources[0].instances[0].attributes.input.value;

const ENCRYPTION = `terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = "a passphrase that is long enough" }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}`;

describeWithTools(['terraform', 'tofu'], 'migrating from a backend that takes no lock of ours', () => {
  it('asks, pulls the last version through the engine, and moves back after a failed push', async () => {
    const [ledger, backend] = await Promise.all([Ledger.start(), startHttp()]);
    const files = { 'backend.tf': await backend.block('pay'), ...data('one') };
    const old = new Workspace('terraform', { files, env: { TFLEDGER_STATE: 'pay' } });
    const cli = ledger.cliIn(old);
    await cli.run(['apply', '-auto-approve']);
    old.write(data('two'));
    await old.apply();

    expect((await cli.attempt(['migrate', 'pay'])).stderr).toContain('--state NAME');
    expect((await ledger.cli.attempt(['migrate', '--state', 'pay', '--yes'])).stderr).toContain(
      "this directory's backend is not",
    );
    expect((await cli.attempt(['migrate'])).stderr).toMatch(/cannot be stopped[^]*Not confirmed/);
    expect((await cli.run(['migrate', '--yes'])).stdout).toMatch(/backend "http" \{\}[^]*init -reconfigure/);
    expect(inputOf(await ledger.readState('pay'))).toBe('two');
    expect(await cli.json(['migrate'])).toMatchObject([{ status: 'unchanged' }]);

    const hosted = ledger.workspace('terraform', 'pay', data('three'));
    await hosted.init();
    await hosted.apply();
    expect(await cli.json(['migrate', '--undo', '--dry-run'])).toMatchObject([{ status: 'ready' }]);
    backend.dropsWrites = true;
    expect((await cli.attempt(['migrate', '--undo'])).stderr).toMatch(
      /stays held[^]*does not hold what was pushed/,
    );
    expect((await hosted.attempt(['apply', '-auto-approve'])).stderr).toContain('migrate --undo');
    backend.dropsWrites = false;
    expect(await cli.json(['migrate', '--undo'])).toMatchObject([{ status: 'undone' }]);
    expect(inputOf(await backend.read('pay'))).toBe('three');
    expect(await cli.json(['states'])).toEqual([expect.objectContaining({ mirror: expect.anything() })]);
    expect(await cli.json(['locks'])).toEqual([]);
  });

  it('moves a local workspace by the steps that it prints, and never undoes over a later write', async () => {
    const ledger = await Ledger.start();
    const workspace = new Workspace('terraform', { files: data('one') });
    await workspace.run(['workspace', 'new', 'prod']);
    await ledger.cliIn(workspace).run(['apply', '-auto-approve', '--state', 'pay']);
    const { stdout } = await ledger.cli.run(['migrate', '--scope', 'pay*', '--yes']);
    expect(stdout).toMatch(/workspace select default[^]*Move terraform.tfstate[^]*no longer "prod"/);

    workspace.write(data('behind our back'));
    await workspace.apply();
    expect((await ledger.cli.run(['mirror', workspace.dir])).stdout).toMatch(
      /migrated, so skipped[^]*written after the move/,
    );
    expect((await ledger.cliIn(workspace).attempt(['migrate', '--undo'])).stderr).toContain(
      'a push would replace that write',
    );
    expect(inputOf(workspace.read('terraform.tfstate.d/prod/terraform.tfstate'))).toBe('behind our back');

    await workspace.run(['workspace', 'select', 'default']);
    renameSync(workspace.path('terraform.tfstate.d'), join(tempDir(), 'away'));
    workspace.write({ 'backend.tf': HTTP_BACKEND, ...data('one') });
    const hosted = workspace.with({ env: ledger.backendEnv('pay@prod') });
    await hosted.run(['init', '-reconfigure', '-input=false']);
    expect((await hosted.run(['plan'])).stdout).toContain('No changes');
  });

  it('moves an encrypted file as it is, even over a decrypted copy', async () => {
    const ledger = await Ledger.start();
    const files = { 'encryption.tf': ENCRYPTION, ...data('one') };
    const old = new Workspace('tofu', {
      files,
      env: { TFLEDGER_STATE: 'pay', TFLEDGER_COPY_ENCRYPTED: '1' },
    });
    await ledger.cliIn(old).run(['apply', '-auto-approve']);
    await ledger.cliIn(old).run(['migrate', '--yes']);
    expect(String(await ledger.readState('pay'))).toBe(old.read('terraform.tfstate'));
    const hosted = ledger.workspace('tofu', 'pay', files);
    await hosted.init();
    hosted.write(data('two'));
    expect((await hosted.apply()).stdout).toContain('0 added, 1 changed');

    expect((await ledger.cliIn(old).attempt(['migrate', '--undo'])).stderr).toContain(
      'cannot push an encrypted file',
    );
    old.write({ 'terraform.tfstate': await ledger.readState('pay') });
    await ledger.cliIn(old).run(['migrate', '--undo']);
    expect(inputOf(JSON.stringify(await old.state()))).toBe('two');
  });

  it('refuses an encrypted state that only a pull can read', async () => {
    const [ledger, backend] = await Promise.all([Ledger.start(), startHttp()]);
    const files = { 'backend.tf': await backend.block('pay'), 'encryption.tf': ENCRYPTION, ...data('one') };
    const cli = ledger.cliIn(
      new Workspace('tofu', { files, env: { TFLEDGER_STATE: 'pay', TFLEDGER_COPY_ENCRYPTED: '1' } }),
    );
    await cli.run(['apply', '-auto-approve']);
    expect((await cli.attempt(['migrate', '--yes'])).stderr).toContain('gives it only decrypted');
  });
});
