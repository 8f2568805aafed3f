import { existsSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ECHO_REQUIREMENT, initWithEchoProvider } from '../support/echo-provider/index.js';
import {
  CLI_PATH,
  Cli,
  Program,
  HTTP_BACKEND,
  Ledger,
  restapiRequirement,
  RestApi,
  Workspace,
  describeEachEngine,
  describeWithTools,
  isolatedLedgerEnv,
  providerMirrors,
  tempDir,
} from '../support/index.js';
import { callsOf, latestRun } from '../support/recorded-runs.js';

const APPLY = ['apply', '-auto-approve'];
const ID = 'resource "random_id" "a" { byte_length = 4 }\n';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('recorded runs', (engine) => {
  const setUp = (name: string, files: Record<string, string>) => {
    const workspace = ledger.workspace(engine, `${engine}/${name}`, files);
    return { workspace, cli: ledger.cliIn(workspace), run: () => latestRun(ledger, `${engine}/${name}`) };
  };

  it('need no server, and work in another directory', async () => {
    const workspace = new Workspace(engine, { files: { 'backend.tf': HTTP_BACKEND, 'main.tf': ID } });
    const env = {
      ...workspace.env,
      ...isolatedLedgerEnv(),
      TFLEDGER_ENGINE: workspace.enginePath,
      TFLEDGER_STATE: 'solo',
    };
    const cli = new Cli({ cwd: tempDir('elsewhere'), env });
    await cli.run([`-chdir=${workspace.dir}`, 'plan', '-out=saved.plan']);
    await cli.run(['apply', '-chdir', workspace.dir, 'saved.plan']);
    expect(await cli.json(['resources'])).toMatchObject([{ address: 'random_id.a' }]);
    expect(await cli.json(['runs'])).toMatchObject([{ status: 'succeeded' }]);
  });

  it('refuse a directory whose address is that of another state', async () => {
    const { cli, workspace } = setUp('foreign', {
      'backend.tf': `terraform {\n backend "http" { address = "${ledger.url}/state/other" }\n}`,
      'main.tf': ID,
    });
    const result = await cli.attempt(APPLY);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('state/other') });
    expect(existsSync(workspace.path('terraform.tfstate'))).toBe(false);
  });

  it('refuse a TF_HTTP_ADDRESS that is on another server', async () => {
    const { cli, workspace } = setUp('elsewhere', { 'main.tf': ID });
    const other = await RestApi.start();
    const result = await cli.attempt(APPLY, { env: { TF_HTTP_ADDRESS: `${other.url}/state/a` } });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('TF_HTTP_ADDRESS') });
    expect(existsSync(workspace.path('.terraform'))).toBe(false);
  });

  it('leave a provider under development to the engine, and say so', async () => {
    const { cli, run, workspace } = setUp('override', { 'main.tf': ID });
    await workspace.init();
    const build = join(providerMirrors()[0]!, 'registry.terraform.io/hashicorp/random');
    const program = readdirSync(build, { recursive: true, encoding: 'utf8' }).find((name) =>
      name.includes('terraform-provider-'),
    )!;
    const override = `"hashicorp/random" = "${dirname(join(build, program))}"`;
    workspace.write({ 'dev.tfrc': `provider_installation {\n dev_overrides {\n ${override}\n }\n}\n` });
    const { stderr } = await cli.run(APPLY, { env: { TF_CLI_CONFIG_FILE: workspace.path('dev.tfrc') } });
    expect(stderr).toMatch(/hashicorp\/random are not recorded/);
    expect(await callsOf(ledger, await run(), 'create')).toEqual([]);
  });

  it('run init again for a new module, and hold a provider to its version constraint', async () => {
    const { cli, workspace } = setUp('init', { 'main.tf': ID, 'inner/main.tf': ID });
    await workspace.init();
    workspace.write({ 'module.tf': 'module "inner" { source = "./inner" }' });
    expect((await cli.run(['plan'])).stdout).toContain('2 to add');

    workspace.write({
      'inner/versions.tf': 'terraform {\n required_providers {\n random = { version = "< 2" }\n }\n}',
    });
    expect(await cli.attempt(['plan'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('-upgrade'),
    });
  });

  it('give a variables file that is a pipe to the plan, and to nothing before it', async () => {
    const { cli, workspace } = setUp('piped', {
      'main.tf': 'variable "a" { default = "default" }\noutput "a" { value = var.a }',
    });
    const script = `"$@" -var-file=<(echo 'a = "piped"')`;
    const shell = new Program(['bash', '-c', script, 'bash', process.execPath, CLI_PATH], {
      cwd: workspace.dir,
      env: cli.env,
    });
    expect((await shell.run(APPLY)).stdout).toContain('a = "piped"');
  });

  it('destroy and forget objects of types that the configuration no longer names', async () => {
    const file = 'resource "local_file" "gone" {\n filename = "gone"\n content = "x"\n}';
    const { cli, workspace } = setUp('removed', { 'main.tf': ID + file });
    await cli.run(APPLY);
    rmSync(workspace.path('gone'));
    workspace.write({ 'main.tf': '' });
    expect((await cli.run(APPLY)).stdout).toContain('0 added, 0 changed, 1 destroyed');
  });

  it('record a plan that failed, without the source that its error quotes', async () => {
    const { cli, run } = setUp('failed', {
      'main.tf': 'resource "random_id" "a" { byte_length = "quoted source" }',
    });
    expect(await cli.attempt(['plan', '-detailed-exitcode'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('quoted source'),
    });
    const failed = await run();
    expect(failed).toMatchObject({ status: 'failed', exitCode: 1, diagnostics: [{ severity: 'error' }] });
    expect(JSON.stringify(failed)).not.toContain('quoted source');
  });

  it('record from the engine alone under --no-tap, and print its JSON on request', async () => {
    const { cli, run } = setUp('untapped', { 'main.tf': ID });
    const { stdout } = await cli.run([...APPLY, '--no-tap', '-json']);
    const types = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).type);
    expect(types.filter((type) => /version|planned_change|apply_complete/.test(type))).toEqual([
      'version',
      'planned_change',
      'apply_complete',
    ]);
    expect(await run()).toMatchObject({
      status: 'succeeded',
      jobs: [{ tapped: false }],
      versions: [1],
      changes: { create: 1 },
    });
  });

  it('apply a plan that the engine made with a password of its own, and save one that the engine can apply', async () => {
    const { cli, run, workspace } = setUp('exchange', { 'main.tf': ID });
    await workspace.init(`-backend-config=password=${ledger.token}`);
    await workspace.run(['plan', '-target=random_id.a', '-out=theirs']);
    await cli.run(['apply', 'theirs']);
    expect(await run()).toMatchObject({ versions: [1], plan: { mode: 'normal', targets: ['random_id.a'] } });
    await cli.run(['plan', '-destroy', '-out=ours']);
    expect((await workspace.run(['apply', 'ours'])).stdout).toContain('1 destroyed');
  });

  it('turn away an engine that a provisioner starts, with a remedy that works', async () => {
    const outer = (prefix: string) => `resource "random_id" "outer" {
      byte_length = 4
      provisioner "local-exec" { command = "${prefix} cd inner; $ENGINE init && $ENGINE apply -auto-approve -no-color" }
    }`;
    const { cli, run, workspace } = setUp('nested', { 'main.tf': outer(''), 'inner/main.tf': ID });
    const options = { env: { ENGINE: workspace.enginePath } };
    const refused = await cli.attempt(APPLY, options);
    const [remedy] = /unset TF_REATTACH_PROVIDERS[\w ]+;/.exec(refused.stderr.replace(/\s+/g, ' '))!;
    expect(await callsOf(ledger, await run(), 'create')).toMatchObject([{ address: 'random_id.outer' }]);

    workspace.write({ 'main.tf': outer(remedy) });
    await cli.run(APPLY, options);
    expect(workspace.read('inner/terraform.tfstate')).toContain('random_id');
  });

  it('keep a provider’s logs, show its crash and call its last change in doubt', async () => {
    const { cli, run, workspace } = setUp('crash', {
      'main.tf': `${ECHO_REQUIREMENT}
        resource "echo_thing" "a" { behaviour = "chatter" }
        resource "echo_thing" "b" {
          behaviour  = "crash"
          depends_on = [echo_thing.a]
        }`,
    });
    await initWithEchoProvider(workspace);
    const result = await cli.attempt(APPLY, { env: { TF_LOG: 'info', TF_LOG_PATH: workspace.path('log') } });
    expect(result).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('panic: the echo provider was told to'),
    });
    expect(workspace.read('log')).toMatch(/\[INFO\] provider\.terraform-provider-echo.*chatter/);
    expect(await callsOf(ledger, await run(), 'create')).toMatchObject([
      { address: 'echo_thing.a', status: 'succeeded' },
      { address: 'echo_thing.b', status: 'in-doubt' },
    ]);
    expect((await cli.attempt(APPLY)).stderr).toContain('could create them twice');
    expect((await cli.json(['recover', '--yes'])).inDoubt).toMatchObject([{ address: 'echo_thing.b' }]);
  });

  it('name updates, replacements and deletes of objects that are exactly alike', async () => {
    const alike = (count: number, days: number, trigger: string) => `
      resource "time_offset" "a" {
        count        = ${count}
        base_rfc3339 = "2020-01-01T00:00:00Z"
        offset_days  = ${days}
      }
      resource "time_static" "b" {
        count    = 4
        rfc3339  = "2020-01-01T00:00:00Z"
        triggers = { t = "${trigger}" }
      }`;
    const { cli, run, workspace } = setUp('alike', { 'main.tf': alike(8, 1, 'x') });
    await cli.run(APPLY);
    workspace.write({ 'main.tf': alike(4, 2, 'y') });
    await cli.run(APPLY);
    const addresses = async (operation: string) =>
      (await callsOf(ledger, await run(), operation)).map(({ address }) => address).sort();
    const instances = (name: string, first: number) =>
      [0, 1, 2, 3].map((index) => `${name}[${first + index}]`);
    expect(await addresses('update')).toEqual(instances('time_offset.a', 0));
    expect(await addresses('delete')).toEqual([
      ...instances('time_offset.a', 4),
      ...instances('time_static.b', 0),
    ]);
  });

  it('start no change while the server is away, and go on when it is back', async () => {
    const [own, api, spool] = [await Ledger.start(), await RestApi.start(), tempDir('spool')];
    const workspace = own.workspace(engine, 'outage', {
      'main.tf': `${restapiRequirement()}${api.provider()}resource "restapi_object" "a" {
        count = 3
        path  = "/things"
        data  = "{}"
      }`,
    });
    const hold = api.hold({ method: 'POST', times: 1 });
    const command = own
      .cliIn(workspace)
      .spawn([...APPLY, '-parallelism=1'], { env: { TFLEDGER_SPOOL: spool } });
    await hold.reached;
    await own.kill();
    hold.release();
    await command.waitForOutput(/\(1\/3\)[^]*Creating/);
    expect(readdirSync(spool)).toHaveLength(1);
    expect(api.requestsOf('POST')).toHaveLength(1);

    await own.restart();
    expect((await command.finished).code).toBe(0);
    expect(await callsOf(own, await latestRun(own, 'outage'), 'create')).toMatchObject(
      Array(3).fill({ status: 'succeeded' }),
    );
    expect(readdirSync(spool)).toEqual([]);
  });
});

describeWithTools(['terraform'], 'streaming calls', () => {
  it('pass through, and an action is recorded with its outcome', async () => {
    const action = (command: string) => `${ID}action "local_command" "a" {
      config {
        command   = "sh"
        arguments = ["-c", "${command}"]
      }
    }`;
    const workspace = ledger.workspace('terraform', 'actions', { 'main.tf': action('echo from the action') });
    const invoke = () => ledger.cliIn(workspace).attempt([...APPLY, '-invoke=action.local_command.a']);
    const invoked = async () => callsOf(ledger, await latestRun(ledger, 'actions'), 'invoke');
    expect(await invoke()).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^from the action|: from the action/m),
    });
    expect(await invoked()).toMatchObject([{ method: 'InvokeAction', status: 'succeeded' }]);

    workspace.write({ 'main.tf': action('exit 3') });
    expect((await invoke()).code).toBe(1);
    expect(await invoked()).toMatchObject([{ status: 'failed' }]);
  });
});

describeWithTools(['tofu'], 'a state and plan that OpenTofu encrypts', () => {
  it('are applied, after a warning that they cannot be recovered', async () => {
    const workspace = ledger.workspace('tofu', 'encrypted', {
      'main.tf': `${ID}variable "passphrase" {}
      terraform {
        encryption {
          key_provider "pbkdf2" "k" {
            passphrase = var.passphrase
            iterations = 200000
          }
          method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
          state { method = method.aes_gcm.m }
          plan { method = method.aes_gcm.m }
        }
      }`,
    });
    const { output } = await ledger
      .cliIn(workspace)
      .run([...APPLY, '-var=passphrase=correct horse battery staple']);
    expect(output).toMatch(/cannot recover[^]*Plan: 1 to add[^]*Apply complete/);
    expect(await callsOf(ledger, await latestRun(ledger, 'encrypted'), 'create')).toMatchObject([
      { address: 'random_id.a' },
    ]);
  });
});
