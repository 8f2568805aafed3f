import { everythingShown } from '../support/everything-shown.js';
import {
  CLI_PATH,
  describeWithTools,
  Ledger,
  Program,
  RestApi,
  restapiRequirement,
  tempDir,
  Workspace,
} from '../support/index.js';
import { killEngine, killEverything, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { BUCKET, S3_SETTINGS, startS3 } from '../support/other-backends.js';
import { commitAll, INCLUDE_ROOT, Stack } from '../support/terragrunt.js';

jest.setTimeout(420_000);

/** Nothing in its name or shape tells that it is a secret. */
const PHRASE = 'marmalade-otter-stairwell';
const APPLY_ALL = ['run', '--all', 'apply'];

const PRODUCER = `
  resource "terraform_data" "host" { input = "db.internal" }
  output "host" { value = terraform_data.host.output }
  output "phrase" {
    value     = join("-", ${JSON.stringify(PHRASE.split('-'))})
    sensitive = true
  }`;

const CONSUMER = `
  variable "host" {}
  variable "greeting" {}
  resource "terraform_data" "address" { input = var.host }
  resource "terraform_data" "greeting" { input = var.greeting }
  output "address" { value = terraform_data.address.output }`;

const READS_DB = `
  dependency "db" {
    config_path = "\${get_terragrunt_dir()}/../db"
  }
  inputs = { host = dependency.db.outputs.host, greeting = dependency.db.outputs.phrase }
`;

function remoteState(backend: string, config: Record<string, unknown>, generates = true): string {
  const settings = Object.entries(config).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return `remote_state {
    backend = "${backend}"
    ${generates ? 'generate = { path = "backend.tf", if_exists = "overwrite" }' : ''}
    config = { ${settings.join(', ')} }
  }\n`;
}

const hostedIn = (ledger: Ledger, generates?: boolean) =>
  remoteState('http', { address: `${ledger.url}/state/\${path_relative_to_include()}` }, generates);

describeWithTools(['terragrunt', 'terraform', 'git', 'moto_server'], 'a Terragrunt stack on S3', () => {
  it('is applied plainly, mirrored, recorded, killed, recovered and migrated', async () => {
    const [ledger, api, s3] = await Promise.all([Ledger.start(SHORT_LEASE), RestApi.start(), startS3()]);
    const web = (count: number) => `${INCLUDE_ROOT}
      dependency "app" { config_path = "../app" }
      dependencies { paths = ["../db"] }
      inputs = { upstream = dependency.app.outputs.address, things = ${count} }`;
    const key = '${path_relative_to_include()}/terraform.tfstate';
    const stack = new Stack(
      'terraform',
      ledger,
      {
        '.gitignore': '.terraform.lock.hcl\n',
        'root.hcl': remoteState('s3', { ...S3_SETTINGS, key, use_lockfile: true }),
        'db/terragrunt.hcl': INCLUDE_ROOT,
        'db/main.tf': PRODUCER,
        'app/terragrunt.hcl': INCLUDE_ROOT + READS_DB,
        'app/main.tf': CONSUMER,
        'web/terragrunt.hcl': web(1),
        'web/main.tf': `${restapiRequirement()}${api.provider()}
        variable "upstream" {}
        variable "things" { type = number }
        resource "restapi_object" "thing" {
          count                   = var.things
          path                    = "/things"
          data                    = jsonencode({ n = count.index, upstream = var.upstream })
          ignore_server_additions = true
        }`,
      },
      s3.env,
    );
    const { cli, recorded, files } = stack;
    const idsIn = (state: string) =>
      JSON.parse(state)
        .resources[0].instances.map(({ attributes }: any) => attributes.id)
        .sort();
    await stack.plain.run(APPLY_ALL);
    expect(await s3.read('app')).toContain(PHRASE);
    await cli.run(['mirror', `s3://${BUCKET}`]);
    expect(await cli.json(['versions', '--state', 'web'])).toMatchObject([
      { actor: '(outside write)', who: expect.stringContaining('@'), copied: { timeKnown: true } },
    ]);

    files.write({ 'web/terragrunt.hcl': web(2) });
    const commit = await commitAll(files.dir);
    const plans = ['--out-dir', tempDir('plans')];
    const planned = await recorded.run(['run', '--all', '--tf-path', 'tfledger-engine', ...plans, 'plan']);
    expect(planned.output).toContain('terragrunt run --tf-path tfledger-engine -- apply ');
    expect(planned.output).not.toContain('Warning');
    expect(await everythingShown(ledger, 'app', ledger.token)).not.toContain(PHRASE);
    await recorded.run(['run', '--all', ...plans, 'apply']);
    expect(await cli.json(['runs', '--state', 'web'])).toMatchObject([
      { status: 'succeeded', versions: [2], git: { commit, dirty: false } },
    ]);
    expect(await stack.links('app')).toEqual([
      'app reads db as dependency.db',
      'web reads app as dependency.app',
    ]);
    expect(await cli.json(['links', '--state', 'db'])).toMatchObject([
      {
        via: 'terragrunt',
        location: `s3://${BUCKET}/db/terraform.tfstate`,
        outputs: [
          { name: 'host', usedBy: ['terraform_data.address'] },
          { name: 'phrase', usedBy: ['terraform_data.greeting'] },
        ],
      },
    ]);
    expect((await cli.run(['impact', '--state', 'db', 'terraform_data.host'])).stdout).toContain(
      'terraform_data.address holds host',
    );

    files.write({ 'web/terragrunt.hcl': web(5) });
    const inWeb = { cwd: files.path('web') };
    const hold = api.hold({ method: 'POST', skip: 1, times: 1 });
    const apply = recorded.spawn(['run', '--', 'apply', '-auto-approve', '-parallelism=1'], inWeb);
    await hold.reached;
    killEverything(apply);
    const { id } = await stoppedRun(ledger, 'web');
    expect(await cli.json(['recover', id, '--yes'], inWeb)).toMatchObject({
      status: 'recovered',
      unlocks: true,
      inDoubt: [{ operation: 'create' }],
    });
    const [doubt] = await cli.json(['doubts', '--state', 'web']);
    await cli.run(['doubts', 'dismiss', doubt.address, '--state', 'web', '--reason', 'It was never made']);
    expect(idsIn((await s3.read('web'))!)).toEqual([...api.objects.keys()].sort());
    await cli.run(['resume', id, '--yes'], inWeb);
    expect(api.objects.size).toBe(5);
    expect(idsIn((await s3.read('web'))!)).toEqual([...api.objects.keys()].sort());
    expect(await stack.links('web')).toEqual(['web reads app as dependency.app']);

    await recorded.run(
      ['exec', '--in-download-dir', '--', process.execPath, CLI_PATH, 'taint', 'restapi_object.thing[0]'],
      inWeb,
    );
    expect(JSON.parse((await s3.read('web'))!).resources[0].instances[0].status).toBe('tainted');

    await cli.run(['migrate', '--scope', '*', '--yes']);
    const leftBehind = await s3.read('web');
    files.write({ 'root.hcl': hostedIn(ledger), 'web/terragrunt.hcl': web(6) });
    await recorded.run(['run', '--all', '--', 'init', '-reconfigure']);
    expect((await recorded.run(APPLY_ALL)).output).not.toContain('Warning');
    expect(api.objects.size).toBe(6);
    expect(idsIn((await ledger.readState('web')).toString())).toEqual([...api.objects.keys()].sort());
    expect(await s3.read('web')).toBe(leftBehind);
    const links = await cli.json(['links', '--state', 'app']);
    expect(links.map(({ producer, location }: any) => [producer, location])).toEqual([
      ['db', undefined],
      ['app', undefined],
    ]);

    files.write({ 'web/terragrunt.hcl': web(8) });
    const again = api.hold({ method: 'POST', times: 1 });
    const hosted = recorded.spawn(['run', '--', 'apply', '-auto-approve', '-parallelism=1'], inWeb);
    await again.reached;
    killEngine(hosted);
    again.release();
    await hosted.finished;
    await cli.run(['resume', (await stoppedRun(ledger, 'web')).id, '--yes']);
    expect(api.objects.size).toBe(8);
    expect(idsIn((await ledger.readState('web')).toString())).toEqual([...api.objects.keys()].sort());
  });
});

describeWithTools(['terragrunt', 'tofu', 'git'], 'a Terragrunt stack of hosted states', () => {
  it('is linked through includes and a download directory, and names its own commit', async () => {
    const ledger = await Ledger.start();
    const backend = 'terraform {\n  backend "http" {}\n}\n';
    const modules = new Workspace('tofu', {
      files: { 'db/main.tf': backend + PRODUCER, 'app/main.tf': backend + CONSUMER },
    });
    await commitAll(modules.dir);
    const source = `terraform {\n  source = "git::file://${modules.dir}//\${path_relative_to_include()}?ref=main"\n}\n`;
    const stack = new Stack('tofu', ledger, {
      'root.hcl': hostedIn(ledger, false) + source,
      'reads.hcl': READS_DB,
      'db/terragrunt.hcl': INCLUDE_ROOT,
      'app/terragrunt.hcl': `${INCLUDE_ROOT}include "reads" {\n  path = find_in_parent_folders("reads.hcl")\n}\n`,
    });
    const { cli, files } = stack;
    const commit = await commitAll(files.dir);
    const downloads = ['--download-dir', tempDir('downloads')];
    const { output } = await stack.recorded.run(['run', '--all', ...downloads, 'apply']);
    expect(output).not.toContain('Warning');
    expect(await cli.json(['runs', '--state', 'app'])).toMatchObject([
      { status: 'succeeded', git: { commit }, engine: { name: 'tofu' } },
    ]);
    expect((await ledger.readState('app')).toString()).toContain(PHRASE);
    expect(await everythingShown(ledger, 'app', ledger.token)).not.toContain(PHRASE);
    expect(await stack.links('db')).toEqual(['app reads db as dependency.db']);

    const inApp = (...args: string[]) =>
      stack.recorded.run(['run', ...downloads, '--', ...args], { cwd: files.path('app') });
    const git = new Program(['git'], { cwd: files.dir });
    await git.run(['switch', '--create', 'unlinked']);
    files.write({ 'reads.hcl': 'inputs = { host = "none", greeting = "hello" }' });
    await inApp('plan', '-out=saved');
    expect(await stack.links('db')).toEqual(['app reads db as dependency.db']);
    await inApp('apply', 'saved');
    expect(await stack.links('db')).toEqual([]);
    expect(await everythingShown(ledger, 'app', ledger.token)).not.toContain(PHRASE);
  });

  it('never puts two units into the state that the shell or a module names', async () => {
    const ledger = await Ledger.start();
    const named = (state: string) => `terraform {
      extra_arguments "state" {
        commands = ["init", "plan", "apply", "output"]
        env_vars = { TFLEDGER_STATE = "${state}" }
      }
    }\n`;
    const stack = new Stack('tofu', ledger, {
      'root.hcl': `generate "backend" {
        path      = "backend.tf"
        if_exists = "overwrite"
        contents  = "terraform {\\n  backend \\"http\\" {}\\n}\\n"
      }`,
      'db/terragrunt.hcl': INCLUDE_ROOT,
      'db/main.tf': PRODUCER,
      'app/terragrunt.hcl': INCLUDE_ROOT + READS_DB + named('prod/app'),
      'app/main.tf': CONSUMER,
    });
    const { cli, recorded, files } = stack;
    const env = ledger.backendEnv('everything');
    const refused = await recorded.attempt(APPLY_ALL, { env });
    expect(refused).toMatchObject({
      code: 1,
      output: expect.stringContaining('every Terragrunt unit would share'),
    });

    files.write({ 'db/tfledger.yaml': 'state: prod/db\n' });
    await recorded.run(APPLY_ALL, { env });
    expect((await cli.json(['states', '--all'])).map(({ name }: any) => name)).toEqual([
      'prod/app',
      'prod/db',
    ]);
    expect(await stack.links('prod/db')).toEqual(['prod/app reads prod/db as dependency.db']);

    await cli.run(['delete', '--state', 'prod/db', '--yes']);
    await cli.run(['purge', '--state', 'prod/db', '--yes']);
    expect(await everythingShown(ledger, 'prod%2Fapp', ledger.token)).not.toContain(PHRASE);

    files.write({ 'other/terragrunt.hcl': `${INCLUDE_ROOT}terraform {\n  source = "../db"\n}\n` });
    const shared = await recorded.attempt(['plan'], { cwd: files.path('other') });
    expect(shared.output).toContain('every unit with that module would share');
  });
});
