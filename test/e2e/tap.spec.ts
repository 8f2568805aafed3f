import { appendFileSync, cpSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ECHO_REQUIREMENT, ECHO_SOURCE, initWithEchoProvider } from '../support/echo-provider/index.js';
import { Ledger, restapiRequirement, RestApi, describeEachEngine } from '../support/index.js';
import { callsOf, latestRun } from '../support/recorded-runs.js';
import { decryptEverything } from '../support/stored-payloads.js';

const UNTAPPED = { TF_DISABLE_PLUGIN_TLS: '1' };
const ECHO = `${ECHO_REQUIREMENT}provider "echo" { journal = "journal" }\n`;

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('the tap', (engine) => {
  it('leaves the same state and sends the same requests as the engine alone', async () => {
    const main = `${ECHO}
      resource "echo_thing" "a" {
        anything = { big = 9007199254740993, third = 1 / 3, "__proto__" = ["x", null], "10" = true }
      }
      resource "local_sensitive_file" "b" {
        for_each = toset(["one", "two.\\"x\\""])
        filename = "out/\${each.key}"
        content  = echo_thing.a.id
      }
      data "local_file" "c" { filename = local_sensitive_file.b["one"].filename }`;
    const [tapped, plain] = ['tapped', 'plain'].map((name) =>
      ledger.workspace(engine, `${engine}/${name}`, { 'main.tf': main }, UNTAPPED),
    );
    await Promise.all([initWithEchoProvider(tapped!), initWithEchoProvider(plain!)]);
    await Promise.all([ledger.cliIn(tapped!).run(['apply', '-auto-approve']), plain!.apply()]);

    const stateOf = async (name: string) =>
      (await ledger.readState(`${engine}/${name}`)).toString().replace(/"lineage": ?"[^"]+"/, '');
    expect(await stateOf('tapped')).toContain('9007199254740993');
    expect(await stateOf('tapped')).toBe(await stateOf('plain'));
    expect(tapped!.read('journal')).toBe(plain!.read('journal'));
  });

  it('keeps aliases apart, and names each of many identical instances', async () => {
    const [east, west] = await Promise.all([RestApi.start(), RestApi.start()]);
    const things = (name: string, provider: string) => `resource "restapi_object" "${name}" {
      count    = 12
      provider = ${provider}
      path     = "/things"
      data     = "{}"
    }\n`;
    const state = `${engine}/aliases`;
    const workspace = ledger.workspace(engine, state, {
      'providers.tf': restapiRequirement() + east.provider() + west.provider('alias = "west"'),
      'main.tf': things('east', 'restapi') + things('west', 'restapi.west'),
    });
    await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
    expect([east.objects.size, west.objects.size]).toEqual([12, 12]);

    const { resources } = JSON.parse((await ledger.readState(state)).toString());
    const stored = resources.flatMap(({ name, instances }: any) =>
      instances.map(({ index_key, attributes }: any) => ({
        address: `restapi_object.${name}[${index_key}]`,
        alias: name === 'west' ? 'west' : undefined,
        id: attributes.id,
      })),
    );
    const creates = await callsOf(ledger, await latestRun(ledger, state), 'create');
    expect(creates).toHaveLength(24);
    expect(creates.map(({ address, alias, response }) => ({ address, alias, id: response.id }))).toEqual(
      expect.arrayContaining(stored),
    );
  });

  it('stops before it starts a provider whose checksum is wrong', async () => {
    const state = `${engine}/checksum`;
    const workspace = ledger.workspace(engine, state, { 'main.tf': `${ECHO}resource "echo_thing" "a" {}` });
    await initWithEchoProvider(workspace);
    const version = workspace.path(`.terraform/providers/${ECHO_SOURCE}/1.0.0`);
    const installed = join(
      version,
      readdirSync(version).find((name) => !name.endsWith('.lock'))!,
    );
    const original = realpathSync(installed);
    rmSync(installed);
    cpSync(original, installed, { recursive: true });
    appendFileSync(join(installed, 'terraform-provider-echo_v1.0.0'), '# changed\n');

    const result = await ledger.cliIn(workspace).attempt(['apply', '-auto-approve']);
    expect(result.code).toBe(1);
    expect(result.stderr).toContain('matches no checksum');
    const run = await latestRun(ledger, state);
    expect(run).toMatchObject({ status: 'failed', versions: [] });
    expect((await ledger.api(`/runs/${run.id}/calls`)).items).toEqual([]);
  });

  it('stores no credential, write-only value or backend password, even where an error quotes them', async () => {
    const secrets = {
      token: 'CANARY-credential',
      secret: 'CANARY-write-only',
      command: 'CANARY-provisioner',
    };
    const own = await Ledger.start();
    const variables = Object.keys(secrets).map((name) => `variable "${name}" { ephemeral = true }\n`);
    const workspace = own.workspace(engine, 'secrets', {
      'secret.auto.tfvars': `command = "${secrets.command}"\n`,
      'main.tf': `${ECHO_REQUIREMENT}${variables.join('')}
        ephemeral "random_password" "p" { length = 30 }
        provider "echo" {
          token   = var.token
          journal = "journal"
        }
        resource "echo_thing" "warns" {
          behaviour = "warn"
          anything  = "an ordinary value"
          secret_wo = ephemeral.random_password.p.result
          provisioner "local-exec" { command = "false \${var.command}" }
        }
        resource "echo_thing" "fails" {
          behaviour = "fail"
          secret_wo = var.secret
        }`,
    });
    await initWithEchoProvider(workspace, `-backend-config=password=${own.token}`);
    const result = await own
      .cliIn(workspace)
      .attempt(['apply', '-auto-approve', '-var', `token=${secrets.token}`], {
        env: { TF_VAR_secret: secrets.secret },
      });
    expect(result.stderr).toContain(`The secret was "${secrets.secret}"`);
    const received = workspace
      .read('journal')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).secret);
    expect(received).toHaveLength(2);
    // The configured password was set aside, so the write is the run's own.
    expect((await latestRun(own, 'secrets')).versions).toEqual([1]);

    const stored = await decryptEverything(own);
    expect(stored.includes('an ordinary value')).toBe(true);
    expect(stored.includes('Token (not recorded) was used')).toBe(true);
    const found = [...Object.values(secrets), ...received, own.token].filter((value) =>
      stored.includes(value),
    );
    expect(found).toEqual([]);
  });
});
