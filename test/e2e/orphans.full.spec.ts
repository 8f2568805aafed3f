import { describeEachEngine, Ledger } from '../support/index.js';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('rarer orphans and taints', (engine) => {
  /** Applies one configuration with the plain engine, then records a plan of another. */
  async function planned(name: string, before: string, after: string, ...flags: string[]) {
    const workspace = ledger.workspace(engine, `${name}/${engine}`, {
      'main.tf': before,
      'leaf/main.tf': 'resource "terraform_data" "x" {}\ndata "local_file" "x" { filename = "backend.tf" }',
    });
    const cli = ledger.cliIn(workspace);
    await workspace.init();
    await workspace.apply();
    workspace.write({ 'main.tf': after });
    await workspace.init();
    await cli.run(['plan', ...flags]);
    const orphans = (await cli.json(['orphans'])).map(({ address, reason }: any) => `${address} ${reason}`);
    const addresses = async () => (await cli.json(['resources'])).map(({ address }: any) => address);
    return { cli, orphans, addresses };
  }

  it('removes what changed its repetition, lost its move target or is to be forgotten', async () => {
    const { cli, orphans, addresses } = await planned(
      'reasons',
      `resource "terraform_data" "keyed" {}
       resource "terraform_data" "old" {}
       resource "terraform_data" "released" {}`,
      `resource "terraform_data" "keyed" { for_each = toset(["a"]) }
       moved {
         from = terraform_data.old
         to   = terraform_data.nowhere
       }
       removed {
         from = terraform_data.released
         lifecycle { destroy = false }
       }`,
    );
    expect(orphans).toEqual([
      'terraform_data.keyed repetition-changed',
      'terraform_data.old no-move-target',
      'terraform_data.released block-removed',
    ]);
    // To the engine, a target without a key means every instance, the new ones too.
    const remove = ['orphans', 'remove', '--yes'];
    expect((await cli.attempt(remove)).stderr).toContain('create terraform_data.keyed["a"]');
    await cli.run([...remove, '--forget', '--target', 'terraform_data.keyed']);
    expect(await cli.json(remove)).toHaveLength(2);
    expect(await addresses()).toEqual([]);
  });

  it('takes nothing in a moved module for an orphan, also without a refresh', async () => {
    const { orphans } = await planned(
      'moved',
      'module "a" { source = "./leaf" }\ndata "local_file" "gone" { filename = "backend.tf" }',
      'module "b" { source = "./leaf" }\nmoved {\nfrom = module.a\nto = module.b\n}',
      '-refresh=false',
    );
    expect(orphans).toEqual(['data.local_file.gone block-removed']);
  });

  it('refuses a removal whose plan changes another resource', async () => {
    const kept = (input: string) => `resource "terraform_data" "kept" { input = "${input}" }\n`;
    const counted = (count: number) =>
      `resource "terraform_data" "x" {\ncount = ${count}\ndepends_on = [terraform_data.kept]\n}`;
    const { cli, addresses } = await planned('more', kept('old') + counted(2), kept('new') + counted(1));
    const refused = await cli.attempt(['orphans', 'remove', '--yes']);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('update terraform_data.kept') });
    expect(await addresses()).toContain('terraform_data.x[1]');
  });

  if (engine === 'tofu') {
    it('knows a disabled resource, and passes over ephemeral ones', async () => {
      const configuration = (enabled: boolean) => `
        ephemeral "random_password" "p" { length = 8 }
        resource "terraform_data" "x" {
          lifecycle { enabled = ${enabled} }
        }`;
      const { orphans } = await planned('disabled', configuration(true), configuration(false));
      expect(orphans).toEqual(['terraform_data.x disabled']);
    });
  }

  it('records the taint of a failed create', async () => {
    const workspace = ledger.workspace(engine, `failed/${engine}`, {
      'main.tf': 'resource "terraform_data" "x" {\nprovisioner "local-exec" { command = "exit 1" }\n}',
    });
    await workspace.init();
    expect((await workspace.attempt(['apply', '-auto-approve'])).code).toBe(1);
    expect(await ledger.cliIn(workspace).json(['log'])).toContainEqual(
      expect.objectContaining({
        type: 'ResourceTainted',
        data: expect.objectContaining({ objects: [{ address: 'terraform_data.x' }] }),
      }),
    );
  });
});
