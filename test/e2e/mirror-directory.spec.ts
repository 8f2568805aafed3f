import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Cli, describeWithTools, Ledger, stateOf, tempDir, Workspace } from '../support/index.js';

const data = (input: string) => ({ 'main.tf': `resource "terraform_data" "a" { input = "${input}" }` });

function directoryOf(files: Record<string, string>): string {
  const directory = tempDir('states');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  return directory;
}

const serials = async ({ cli }: Ledger, state: string) =>
  (await cli.json(['versions', '--state', state])).map(({ serial }: any) => serial);

describeWithTools(['terraform'], 'mirroring a directory that the engine uses', () => {
  it('takes backups and workspaces, and is the state that a run there finds', async () => {
    const [ledger, workspace] = [await Ledger.start(), new Workspace('terraform')];
    const written = [];
    for (const input of ['one', 'two']) {
      workspace.write(data(input));
      await workspace.apply();
      written.push(workspace.read('terraform.tfstate'));
    }
    await workspace.run(['workspace', 'new', 'prod']);
    await workspace.apply();
    const [link, name] = [join(tempDir(), 'link'), `dev/${basename(workspace.dir)}`];
    symlinkSync(workspace.dir, link);

    expect(await ledger.cli.json(['mirror', link, '--into', 'dev'])).toMatchObject([
      { state: name, added: 2 },
      { state: `${name}@prod`, added: 1 },
    ]);
    for (const [index, text] of written.entries())
      expect((await ledger.cli.run(['export', '--state', name, '--at', String(index + 1)])).stdout).toBe(
        text,
      );

    workspace.write(data('three'));
    await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
    expect(await ledger.cli.json(['mirror', workspace.dir])).toMatchObject([
      { state: name, added: 0, version: 2 },
      { state: `${name}@prod`, added: 0, known: 1, version: 2, leftOut: [] },
    ]);
  });
});

describe('mirroring a directory', () => {
  it('skips and lists what it cannot take, and names nothing in a dry run', async () => {
    const ledger = await Ledger.start();
    await ledger.writeState('hosted', stateOf(1, {}));
    const directory = directoryOf({
      'a.tfstate': stateOf(11, {}),
      'a.tfstate.backup': stateOf(10, {}),
      'a.tfstate.1700000000.backup': stateOf(9, {}),
      'a/terraform.tfstate': stateOf(1, {}),
      'a/errored.tfstate': stateOf(2, {}),
      'a/.terraform/terraform.tfstate': stateOf(1, {}),
      '.git/b.tfstate': stateOf(1, {}),
      'bad\u001b[2J.tfstate': stateOf(1, {}),
      'hosted.tfstate': stateOf(1, {}),
      'junk.tfstate': '{"version": 1}',
      'old.tfstate.backup': stateOf(1, {}),
    });
    const skipped = [
      'unsaved_state',
      'other_location',
      'bad_location',
      'state_hosted',
      'not_importable',
      'only_backups',
    ];
    const preview = await ledger.cli.json(['mirror', directory, '--dry-run']);
    expect(preview).toMatchObject([
      { state: 'a', pending: 3 },
      ...skipped.map((code) => ({ status: 'skipped', code })),
    ]);
    expect(await ledger.cli.json(['states', '--all'])).toHaveLength(1);

    const { output } = await ledger.cli.run(['mirror', directory]);
    expect(output).toContain('1 state, 3 versions added; 6 skipped.');
    expect(output).not.toContain('\u001b');
    expect(await serials(ledger, 'a')).toEqual([9, 10, 11]);
    expect((await ledger.cli.json(['states', '--all'])).map(({ name }: any) => name)).toEqual([
      'a',
      'hosted',
    ]);

    for (const name of ['a.tfstate', 'a.tfstate.backup', 'a.tfstate.1700000000.backup'])
      rmSync(join(directory, name));
    expect((await ledger.cli.json(['mirror', directory]))[0]).toMatchObject({
      state: 'a',
      status: 'missing',
    });
  });

  it('needs no ledger for a dry run, and refuses bad input with a remedy', async () => {
    const [home, directory] = [tempDir(), directoryOf({ 'a.tfstate': stateOf(1, {}) })];
    const cli = new Cli({ cwd: home, env: { HOME: home } });
    expect(await cli.json(['mirror', directory, '--dry-run'])).toMatchObject([
      { state: 'a', status: 'pending' },
    ]);
    for (const [args, error] of [
      [[directory], 'there is no ledger'],
      [['gs://bucket'], 'Write s3://BUCKET'],
      [[join(directory, 'a.tfstate')], 'is not a directory'],
      [[tempDir(), '--dry-run'], 'has no state'],
      [[directory, '--into', 'a//'], 'such as prod/'],
      [[directory, '--concurrency', '0'], 'from 1 to'],
      [[directory, '--follow', '--interval', '5'], 'such as 5m'],
    ] as const)
      expect(await cli.attempt(['mirror', ...args])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(error),
      });
    expect(existsSync(join(home, '.local'))).toBe(false);
  });

  it("follows through the ledger's outage, and ends on a signal", async () => {
    const [ledger, directory] = [await Ledger.start(), directoryOf({ 'a.tfstate': stateOf(1, {}) })];
    const follower = ledger.cli.spawn(['mirror', directory, '--follow', '--interval', '1s', '--json']);
    await follower.waitForOutput(/Following/);
    await ledger.kill();
    await follower.waitForOutput(/cannot be reached/);
    writeFileSync(join(directory, 'next'), stateOf(2, {}));
    renameSync(join(directory, 'next'), join(directory, 'a.tfstate'));
    await ledger.restart();
    await follower.waitForOutput(/"version":2[^]*Following/);
    await follower.kill('SIGTERM');
    const { code, stdout } = await follower.finished;
    expect([
      code,
      ...stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).version),
    ]).toEqual([0, 1, 2]);
    expect(await serials(ledger, 'a')).toEqual([1, 2]);
  });
});
