import { existsSync } from 'node:fs';
import { describeEachEngine, Ledger, type Cli, type Workspace } from '../support/index.js';

const file = (name: string, repetition = '', key = '""') => `
  resource "local_file" "${name}" {
    ${repetition}
    filename = "made/${name}\${${key}}"
    content  = ""
  }
  data "local_file" "${name}" {
    ${repetition}
    filename = "backend.tf"
  }`;
const call = (name: string, source: string, more = '') =>
  `module "${name}" {\nsource = "./${source}"\n${more}\n}\n`;
const ALIAS = 'provider "local" { alias = "other" }\n';

function configuration(full: boolean): Record<string, string> {
  const only = (text: string) => (full ? text : '');
  return {
    'main.tf': [
      ALIAS,
      file('kept'),
      only(file('aliased', 'provider = local.other')),
      file('counted', `count = ${full ? 3 : 1}`, 'count.index'),
      call('outer', 'outer'),
    ].join('\n'),
    'outer/main.tf': [
      file('keyed', `for_each = toset(["a"${only(', "b.c"')}])`, 'each.key'),
      only(call('gone', 'leaf')),
      call('shrunk', 'leaf', `count = ${full ? 2 : 1}`),
    ].join('\n'),
    'outer/leaf/main.tf':
      'resource "terraform_data" "x" {}\ndata "local_file" "x" { filename = "backend.tf" }',
  };
}

const MANAGED = {
  'local_file.aliased': 'block-removed',
  'local_file.counted[1]': 'count-shrunk',
  'local_file.counted[2]': 'count-shrunk',
  'module.outer.local_file.keyed["b.c"]': 'key-removed',
  'module.outer.module.gone.terraform_data.x': 'module-removed',
  'module.outer.module.shrunk[1].terraform_data.x': 'module-removed',
};
const ORPHANS: Record<string, string> = Object.fromEntries(
  Object.entries(MANAGED).flatMap(([address, reason]) => [
    [address, reason],
    [address.replace(/local_file|terraform_data/, 'data.local_file'), reason],
  ]),
);
const reasonsOf = (rows: any[]) => Object.fromEntries(rows.map(({ address, reason }) => [address, reason]));

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('orphans', (engine) => {
  let workspace: Workspace;
  let cli: Cli;
  const listed = async () => reasonsOf(await cli.json(['orphans']));
  const removals = async () =>
    reasonsOf(
      (await cli.json(['log'])).flatMap((event: any) =>
        event.type === 'OrphanRemoved' ? event.data.objects : [],
      ),
    );

  beforeAll(async () => {
    workspace = ledger.workspace(engine, engine, configuration(true));
    cli = ledger.cliIn(workspace);
    await workspace.init();
    await workspace.apply();
    workspace.write(configuration(false));
  });

  it('lists each with its reason, and takes from a targeted plan only what it covers', async () => {
    expect((await cli.attempt(['orphans'])).stderr).toContain('tfledger plan');
    await cli.run(['plan', '-target=local_file.kept']);
    expect(await listed()).toEqual({});
    await cli.run(['plan']);
    expect(await listed()).toEqual(ORPHANS);
  });

  it('destroys one index and leaves the rest', async () => {
    expect((await cli.attempt(['orphans', 'remove', '--target', 'local_file.kept'])).stderr).toContain(
      'no orphan',
    );
    await cli.run([
      'orphans',
      'remove',
      '--target',
      'local_file.counted[2]',
      '--yes',
      '--',
      '-parallelism=1',
    ]);
    expect(['1', '2'].map((index) => existsSync(workspace.path(`made/counted${index}`)))).toEqual([
      true,
      false,
    ]);
    const { 'local_file.counted[2]': reason, ...rest } = ORPHANS;
    expect(await listed()).toEqual(rest);
    expect(await removals()).toEqual({ 'local_file.counted[2]': reason });
  });

  it('drops data sources and forgets objects with no engine', async () => {
    const bare = ledger.cli.with({ env: { TFLEDGER_STATE: engine, TFLEDGER_ENGINE: '/nowhere' } });
    await bare.run(['orphans', 'remove', '--target', 'data.local_file.counted']);
    const forget = ['orphans', 'remove', '--forget', '--target', 'local_file.aliased'];
    expect((await bare.attempt(forget)).code).toBe(1);
    await bare.run([...forget, '--yes']);
    expect(existsSync(workspace.path('made/aliased'))).toBe(true);
    expect(await bare.json(['orphans'])).toEqual(
      Array(8).fill(expect.objectContaining({ outOfDate: false })),
    );
  });

  it('says when its plan is out of date, and refuses to remove what is configured again', async () => {
    await workspace.run(['taint', 'local_file.kept']);
    expect((await cli.run(['orphans'])).stderr).toContain('out of date');
    workspace.write({ 'main.tf': configuration(true)['main.tf'] });
    const refused = await cli.attempt(['orphans', 'remove', '--target', 'local_file.counted', '--yes']);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('keep local_file.counted[1]') });
    expect(existsSync(workspace.path('made/counted1'))).toBe(true);
    workspace.write(configuration(false));
  });

  it('records the removals of an ordinary apply, and none for a destroy', async () => {
    await cli.run(['apply', '-auto-approve']);
    expect(await listed()).toEqual({});
    await cli.run(['destroy', '-auto-approve']);
    expect(await removals()).toEqual(ORPHANS);
  });
});

describeEachEngine('recorded plans', (engine) => {
  it('show what a replacement does to dependants, and a cycle with its members', async () => {
    const workspace = ledger.workspace(engine, `plans/${engine}`, {
      'main.tf': `
        resource "terraform_data" "a" {}
        resource "terraform_data" "replaced" { triggers_replace = terraform_data.a.id }
        resource "terraform_data" "updated" { input = terraform_data.a.id }
        resource "terraform_data" "waits" { depends_on = [terraform_data.a] }`,
    });
    const cli = ledger.cliIn(workspace);
    const effects = async () =>
      (await cli.json(['impact', 'terraform_data.a'])).map((row: any) => row.effect);
    await workspace.init();
    await workspace.apply();
    expect(await effects()).toEqual(['replace', 'unknown', 'unknown', 'unknown']);
    await cli.run(['plan', '-replace=terraform_data.a']);
    expect(await effects()).toEqual(['replace', 'replace', 'update', 'none']);

    const names = [...'abcdef'].map((letter) => `with_a_long_name_${letter}`);
    const blocks = names.map(
      (name, at) => `resource "terraform_data" "${name}" { input = terraform_data.${names.at(at - 1)} }`,
    );
    workspace.write({ 'main.tf': blocks.join('\n') });
    expect((await cli.attempt(['plan'])).code).toBe(1);
    const [{ id }] = await cli.json(['runs']);
    const { cycles } = await cli.json(['run', id]);
    expect(cycles.map((members: string[]) => members.toSorted())).toEqual([
      names.map((name) => `terraform_data.${name}`),
    ]);
    expect((await cli.run(['run', id])).stdout).toContain('Members of the cycle');
  });
});
