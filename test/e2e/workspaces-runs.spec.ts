import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  APPLY,
  blockOf,
  describeEachBlock,
  HOST,
  namesIn,
  newOrganization,
  oneLine,
  Site,
  slowThing,
  thing,
} from '../support/cloud.js';
import {
  describeEachEngine,
  describeWithTools,
  Ledger,
  loopbackCertificate,
  pathWithCli,
  Program,
  PROJECT_ROOT,
  stateOf,
  Workspace,
} from '../support/index.js';
import { killEverything, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { runIn, tokensOf, withToken } from '../support/reviews.js';
import { restObject, RuledStack } from '../support/rules-workload.js';
import { decryptEverything } from '../support/stored-payloads.js';

let ledger: Ledger;
let tokens: Record<'author' | 'reviewer' | 'viewer', string>;
beforeAll(async () => {
  ledger = await Ledger.start(SHORT_LEASE);
  tokens = await tokensOf(ledger, { author: 'writer', reviewer: 'writer', viewer: 'reader' });
});

const stored = async (state: string) => JSON.parse((await ledger.readState(state)).toString());
const shellIn = (workspace: Workspace, env: object) =>
  new Program(['sh', '-ec'], {
    cwd: workspace.dir,
    env: { ...workspace.env, ...env, PATH: pathWithCli(), ENGINE: workspace.enginePath },
  });

describeEachBlock('a recorded run', (engine, block) => {
  it('needs no setup, writes as the run, and is recovered and resumed after a kill', async () => {
    const org = newOrganization();
    const state = `${org}/app`;
    const resources = restObject('a', 'n = 1') + slowThing('b', 'restapi_object.a');
    const { workspace, api, ...stack } = await RuledStack.start(ledger, engine, resources, '');
    workspace.write({ 'backend.tf': blockOf(block, org, 'name = "app"') });
    const cli = stack.cli.with({ env: { TFLEDGER_STATE: undefined } });
    expect((await stack.cli.attempt(['plan'])).stderr).toContain(`is the state ${state}, and not`);

    const killed = cli.spawn(APPLY);
    await killed.waitForOutput(/Executing/);
    killEverything(killed);
    const { id } = await stoppedRun(ledger, state);
    const plain = new Site(ledger, engine, { 'backend.tf': workspace.read('backend.tf') });
    await plain.init();
    expect(oneLine(await plain.attempt(['plan', '-lock-timeout=60s']))).toContain(`tfledger recover ${id}`);

    workspace.write({ go: '' });
    await cli.run(['recover', '--yes']);
    expect(namesIn(await stored(state))).toContain('a');
    await cli.run(['resume', id, '--yes']);
    expect([namesIn(await stored(state)), api.requestsOf('POST').length]).toEqual([['a', 'b'], 1]);
    expect((await cli.json(['versions'])).at(-1)).toMatchObject({
      operation: 'apply',
      runId: expect.any(String),
    });
    await cli.run(['plan', '--quick', '-detailed-exitcode']);
  });

  it('is the only one to lock a protected workspace, whatever token the block holds', async () => {
    const org = newOrganization();
    const backend = blockOf(block, org, 'name = "app"', HOST, `token = "${ledger.token}"`);
    const site = new Site(
      ledger,
      engine,
      { 'backend.tf': backend, 'main.tf': thing('a') },
      { token: tokens.author },
    );
    await site.init();
    await ledger.cli.run(['protect', `${org}/*`, '--approvals', '1']);
    expect(oneLine(await site.attempt(APPLY))).toContain('only a recorded run may lock it');
    expect(oneLine(await site.attempt([...APPLY, '-lock=false']))).toContain('It was kept');
    rmSync(site.path('errored.tfstate'));

    const id = runIn(await site.cli.run(['plan', '-out=saved']));
    await withToken(site.cli, tokens.reviewer).run(['approve', id]);
    await site.cli.run(['apply', 'saved']);
    expect(await site.cli.json(['versions'])).toMatchObject([{ actor: 'author', runId: id }]);
    expect(await site.cli.json(['replay', id])).toMatchObject({ reproduced: true });
  });
});

describeEachEngine('a directory with a cloud block', (engine) => {
  it('refuses another server, and a plan that the environment sends elsewhere', async () => {
    const [org, other] = [newOrganization(), newOrganization()];
    const site = new Site(ledger, engine, {
      'backend.tf': 'terraform {\ncloud {}\n}',
      'main.tf': thing('a'),
    });
    expect((await site.cli.attempt(['plan'])).stderr).toContain('no hostname that can be read');
    const env = { TF_CLOUD_HOSTNAME: HOST, TF_CLOUD_ORGANIZATION: org, TF_WORKSPACE: 'app' };
    for (const name of [org, other])
      await ledger.download(`/cloud/organizations/${name}/workspaces`, {
        body: { data: { attributes: { name: 'app' } } },
      });
    await site.cli.run(['plan', '-out=saved'], { env });
    const moved = await site.cli.attempt(['apply', 'saved'], {
      env: { ...env, TF_CLOUD_ORGANIZATION: other },
    });
    expect(moved.stderr).toContain(`This plan was made for ${org}/app`);
    const asked = await site.cli.run(['apply'], { env, input: 'yes\n' });
    expect(asked.stdout).toContain('Do you want to perform these actions in workspace "app"?');
  });

  it("gets a run's token past a saved login, and keeps the user's own settings", async () => {
    const [org, hostname] = [newOrganization(), new URL(ledger.url).host];
    const { workspace, ...stack } = await RuledStack.start(ledger, engine, restObject('a', 'n = 1'), '');
    workspace.write({ 'backend.tf': blockOf('cloud', org, 'name = "app"', hostname) });
    const home = workspace.env.HOME!;
    renameSync(workspace.env.TF_CLI_CONFIG_FILE!, join(home, engine === 'tofu' ? '.tofurc' : '.terraformrc'));
    mkdirSync(join(home, '.terraform.d'));
    const credentials = { [hostname]: { token: tokens.viewer } };
    writeFileSync(join(home, '.terraform.d/credentials.tfrc.json'), JSON.stringify({ credentials }));
    // Without the user's mirror, init would look for a registry.
    const env = { TFLEDGER_STATE: undefined, TF_CLI_CONFIG_FILE: undefined, HTTPS_PROXY: ledger.url };
    await stack.cli.run(APPLY, { env });
    expect(await ledger.cli.json(['versions', '--state', `${org}/app`])).toMatchObject([
      { runId: expect.any(String) },
    ]);

    const shell = shellIn(workspace, { ...stack.cli.env, ...env });
    const script = 'eval "$(tfledger env)"; eval "$(tfledger env)"; rm -r .terraform; "$ENGINE" init >&2';
    const { stdout } = await shell.run([`${script}; "$ENGINE" state list; echo "$TF_CLI_CONFIG_FILE"`]);
    const [address, file] = stdout.trim().split('\n');
    expect([address, readFileSync(file!, 'utf8').match(/tfe\.v2"/g)]).toEqual([
      'restapi_object.a',
      ['tfe.v2"'],
    ]);
  });

  it('works through the stand-in, and without a server', async () => {
    const local = await Ledger.start();
    await local.kill('SIGTERM');
    const files = { 'backend.tf': blockOf('cloud', 'acme', 'name = "app"'), 'main.tf': thing('a') };
    const workspace = new Workspace(engine, { files });
    const standIn = new Program([process.execPath, join(PROJECT_ROOT, 'dist/bundle/tfledger-engine.js')], {
      cwd: workspace.dir,
      env: { ...workspace.env, ...local.env, TFLEDGER_ENGINE: workspace.enginePath },
    });
    await standIn.run(['init']);
    await standIn.run(APPLY);
    expect((await standIn.run(['state', 'list'])).stdout).toBe('terraform_data.a\n');
  });

  it('finds the server by discovery over HTTPS', async () => {
    const { cert, key } = await loopbackCertificate();
    const secure = await Ledger.start({ TFLEDGER_TLS_CERT_FILE: cert, TFLEDGER_TLS_KEY_FILE: key });
    const hostname = `localhost:${new URL(secure.url).port}`;
    for (const block of ['cloud', 'remote'] as const) {
      const files = {
        'backend.tf': blockOf(block, 'acme', `name = "${block}"`, hostname),
        'main.tf': thing('a'),
      };
      const env = {
        SSL_CERT_FILE: cert,
        [`TF_TOKEN_${hostname}`]: secure.token,
        TF_FORCE_LOCAL_BACKEND: '1',
      };
      const workspace = new Workspace(engine, { files, env });
      await workspace.init();
      await workspace.apply();
      expect(namesIn(await workspace.state())).toEqual(['a']);
    }
  });

  it('has a fenced run refused, and its write kept', async () => {
    const org = newOrganization();
    const state = `${org}/app`;
    const site = new Site(ledger, engine, {
      'backend.tf': blockOf('cloud', org, 'name = "app"'),
      'main.tf': thing('a'),
    });
    await site.cli.run(APPLY);
    site.write({ 'more.tf': slowThing('b') });
    const running = await site.held(site.cli.spawn(APPLY));
    await site.cli.run(['recover', '--force', '--yes']);
    site.release();
    expect((await running.finished).code).toBe(1);
    expect(await site.cli.json(['rejected'])).toMatchObject([{ reason: 'fenced' }]);
    expect((await ledger.api(`/states/${encodeURIComponent(state)}`)).lock).toBeUndefined();
  });

  it("migrates mirrored workspaces with their history, and they keep terraform.workspace's value", async () => {
    const org = newOrganization();
    const [name, main] = [`${org}-pay`, thing('a', 'terraform.workspace')];
    const old = new Workspace(engine, { files: { 'main.tf': main } });
    const cli = ledger.cliIn(old);
    for (const workspace of ['dev', 'prod']) {
      await old.run(['workspace', 'new', workspace]);
      await cli.run([...APPLY, '--state', name]);
    }
    const migrate = ['migrate', '--scope', `${name}@*`, '--organization', org, '--yes'];
    expect((await cli.run([...migrate, '--dry-run'])).stdout).toContain(
      `would be the workspace ${org}/${name}.dev`,
    );
    expect(await cli.json(['workspaces', '--organization', org])).toEqual([]);
    const { stdout } = await cli.run(migrate);

    // As the command says.
    old.write({ 'backend.tf': /terraform \{[^]*\n {5}\}/.exec(stdout)![0] });
    const steps = stdout.slice(stdout.indexOf('rm -f')).replace('terraform init', 'echo 2 | "$ENGINE" init');
    const shell = shellIn(old, cli.env);
    await shell.run([`mv terraform.tfstate.d old\n${steps}\n"$ENGINE" plan -detailed-exitcode`]);
    old.write({ 'more.tf': thing('b') });
    const stale = await cli.attempt(['taint', 'terraform_data.a', '--yes'], {
      env: { TFLEDGER_STATE: `${name}@dev` },
    });
    expect(stale.stderr).toContain(`is the state ${name}@prod, and not`);
    await cli.run(APPLY);
    expect(await cli.json(['versions'])).toEqual(await cli.json(['versions', '--state', `${name}@prod`]));
    expect(await cli.json(['versions'])).toHaveLength(2);
    expect((await cli.json(['workspaces', '--organization', org])).map(({ state }: any) => state)).toEqual([
      `${name}@dev`,
      `${name}@prod`,
    ]);
  });
});

describe('migrating to workspaces', () => {
  const migrate = async (state: string, org: string, ...flags: string[]) => {
    await ledger.writeState(state, stateOf(1, {}));
    return ledger.cli.attempt(['migrate', '--state', state, '--organization', org, ...flags]);
  };

  it('lets no block select the default workspace, or another stack, unawares', async () => {
    const org = newOrganization();
    for (const state of [org, `${org}/api`, `${org}@prod`])
      expect((await migrate(state, 'acme')).stdout).not.toContain('Warning');
    const listed = await ledger.cli.json(['workspaces', '--organization', 'acme']);
    expect(listed.map(({ name, tags }: any) => [name, tags.length])).toEqual([
      [org, 0],
      [`${org}-api`, 0],
      [`${org}.prod`, 1],
    ]);
    expect((await migrate(`${org}@dev`, 'acme', '--prefix', `${org}-`)).stdout).toContain(
      `also selects ${org}-api`,
    );
    expect((await migrate(`${org}@pay-eu`, 'acme', '--prefix', 'pay-')).stderr).toContain(
      'Give another --prefix',
    );
  });
});

describeWithTools(['tofu'], 'tfledger env', () => {
  it("keeps OpenTofu's own settings before any engine has run", async () => {
    const workspace = new Workspace('tofu', {
      files: { 'backend.tf': blockOf('cloud', 'acme', 'name = "app"') },
    });
    writeFileSync(join(workspace.env.HOME!, '.tofurc'), 'disable_checkpoint = true');
    const variables = await ledger.cli.json(['env'], {
      cwd: workspace.dir,
      env: { HOME: workspace.env.HOME },
    });
    expect(readFileSync(variables.TF_CLI_CONFIG_FILE, 'utf8')).toContain('disable_checkpoint = true\n');
  });
});

describeWithTools(['tofu'], 'an encrypted workspace', () => {
  it.each(['cloud', 'remote'] as const)('is never stored or logged in clear (%s)', async (block) => {
    const own = await Ledger.start({ TFLEDGER_LOG_LEVEL: 'debug' });
    const site = new Site(own, 'tofu', {
      'backend.tf': blockOf(block, 'acme', 'name = "app"'),
      'main.tf': `terraform {
        encryption {
          key_provider "pbkdf2" "k" {\n passphrase = "sixteen-characters-or-more"\n iterations = 200000\n}
          method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
          state { method = method.aes_gcm.m }
        }
      }
      ${thing('a', '"CANARY-input"')}output "o" { value = "CANARY-output" }`,
    });
    await site.init();
    await site.apply();
    expect((await site.run(['output', '-raw', 'o'])).stdout).toBe('CANARY-output');
    const everything = await decryptEverything(own);
    expect(everything).toContain('encrypted_data');
    expect(everything + own.process.output).not.toContain('CANARY');
  });
});
