import {
  APPLY,
  blockOf,
  BLOCKS,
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
  ENGINES,
  Ledger,
  RestApi,
  restapiRequirement,
  stateOf,
  Workspace,
} from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { BUCKET, startS3 } from '../support/other-backends.js';
import { restObject } from '../support/rules-workload.js';
import { EMPTY_STORES } from '../support/stores.js';
import { Stack } from '../support/terragrunt.js';

/** The engine saves when a create ends, at most every 20 seconds, which it counts from the end of the first. */
const late = (name: string, after = '') => `resource "terraform_data" "${name}" {
  depends_on = [${after}]
  provisioner "local-exec" { command = "sleep 21" }
}\n`;
const MAIN =
  thing('first') +
  late('a', 'terraform_data.first') +
  late('b', 'terraform_data.a') +
  slowThing('c', 'terraform_data.b');

describeWithTools([...ENGINES], 'a long apply', () => {
  it('leaves a snapshot after each interval, from an empty workspace on', async () => {
    const ledger = await Ledger.start();
    const cases = ENGINES.flatMap((engine) => BLOCKS.map((block) => ({ engine, block })));
    const saved = await Promise.all(
      cases.map(async ({ engine, block }) => {
        const org = newOrganization();
        const site = new Site(ledger, engine, {
          'backend.tf': blockOf(block, org, 'name = "app"'),
          'main.tf': MAIN,
        });
        await site.init();
        const running = site.spawn(APPLY);
        await running.waitForOutput(/terraform_data.a: Creation complete/);
        await running.waitForOutput(/terraform_data.b: Creation complete/);
        killEverything(await site.held(running));
        const versions = await ledger.cli.json(['versions', '--state', `${org}/app`]);
        return { engine, block, versions: versions.length, names: namesIn(await site.state()) };
      }),
    );
    expect(saved).toEqual(cases.map((one) => ({ ...one, versions: 2, names: ['a', 'b', 'first'] })));
  });
});

for (const release of ['terraform-1.9.8', 'tofu-1.9.1'] as const) {
  describeWithTools([release], release, () => {
    it.each(BLOCKS)('applies through %s, plainly and recorded', async (block) => {
      const files = { 'backend.tf': blockOf(block, 'acme', 'name = "app"'), 'main.tf': thing('a') };
      const site = new Site(await Ledger.start(), release, files);
      await site.init();
      await site.apply();
      site.write({ 'more.tf': thing('b') });
      await site.cli.run(APPLY);
      expect(namesIn(await site.state())).toEqual(['a', 'b']);
    });
  });
}

describeEachEngine(
  'Terragrunt',
  (engine) => {
    it("records units in workspaces, and hides what one takes from another's bound state", async () => {
      const ledger = await Ledger.start();
      const stack = new Stack(engine, ledger, {
        'db/terragrunt.hcl': '',
        'db/main.tf': `${blockOf('remote', 'acme', 'name = "db"')}output "pin" {\nvalue = "CANARY-pin"\nsensitive = true\n}`,
        'app/terragrunt.hcl':
          'dependency "db" { config_path = "../db" }\ninputs = { given = dependency.db.outputs.pin }',
        'app/main.tf': `${blockOf('cloud', 'acme', 'name = "app"')}variable "given" {}\n${thing('a', 'var.given')}`,
      });
      await ledger.writeState('older-db', stateOf(1, {}));
      await ledger.cli.run(['workspace', 'bind', 'acme/db', '--state', 'older-db']);
      await stack.recorded.run(['run', '--all', 'apply']);
      expect(await stack.links('acme/app')).toEqual(['acme/app reads older-db as dependency.db']);
      expect((await ledger.readState('acme/app')).toString()).toContain('CANARY-pin');
      expect(
        (await ledger.cli.run(['show', 'terraform_data.a', '--state', 'acme/app'])).stdout,
      ).not.toContain('CANARY');
    });
  },
  ['terragrunt'],
);

describe.each([
  ['PostgreSQL', 'terraform', 'cloud', ['postgres']],
  ['EventStoreDB', 'tofu', 'remote', []],
] as const)('a workspace in %s', (store, engine, block, programs) => {
  describeWithTools([engine, ...programs], engine, () => {
    it('is locked across servers, and adopts the object of a killed create', async () => {
      const one = await Ledger.start({ TFLEDGER_STORE: await EMPTY_STORES[store]() });
      const { TFLEDGER_STORE, TFLEDGER_MASTER_KEY, TFLEDGER_ADMIN_TOKEN } = one.env;
      const two = await Ledger.start({ TFLEDGER_STORE, TFLEDGER_MASTER_KEY, TFLEDGER_ADMIN_TOKEN });
      const api = await RestApi.start();
      const files = {
        'backend.tf': blockOf(block, 'acme', 'name = "app"'),
        'main.tf': restapiRequirement() + api.provider() + restObject('db', 'size = 1'),
      };
      const [site, other] = [new Site(one, engine, files), new Site(two, engine, files)];
      await site.init();
      await other.init();

      const hold = api.hold({ method: 'POST', afterEffect: true });
      const apply = site.cli.spawn(APPLY);
      await hold.reached;
      expect((await other.attempt(APPLY)).output).toContain('Error acquiring the state lock');
      killEverything(apply);
      api.heal();
      await other.cli.run(['recover', '--yes', '--force']);
      expect(await other.cli.json(['doubts', 'adopt', '--yes'])).toMatchObject([{ outcome: 'adopted' }]);
      await site.apply();
      expect([namesIn(await other.state()), api.requestsOf('POST').length]).toEqual([['db'], 1]);
      expect(await two.cli.json(['verify'])).toMatchObject({ ok: true });
    });
  });
});

describeEachEngine(
  'workspaces in S3',
  (engine) => {
    it('move here with their history, and stop the old pipeline', async () => {
      const [ledger, s3] = await Promise.all([Ledger.start(), startS3()]);
      const main = thing('a', 'terraform.workspace');
      const files = { 'backend.tf': await s3.block('pay'), 'main.tf': main };
      const old = new Workspace(engine, { files, env: s3.env });
      await old.init();
      for (const workspace of ['dev', 'prod']) {
        await old.run(['workspace', 'new', workspace]);
        await old.apply();
      }
      const cli = ledger.cliIn(old);
      await cli.run(['mirror', `s3://${BUCKET}`]);
      const history = await cli.json(['versions', '--state', 'pay@prod']);
      await cli.run(['migrate', '--scope', 'pay@*', '--organization', 'acme', '--prefix', '', '--yes']);
      expect(oneLine(await old.attempt(APPLY))).toContain('This state has moved to tfledger');

      const site = new Site(ledger, engine, {
        'backend.tf': blockOf('cloud', 'acme', 'name = "prod"'),
        'main.tf': main,
      });
      await site.init();
      await site.run(['plan', '-detailed-exitcode']);
      expect(await site.state()).toEqual(JSON.parse((await s3.read('pay', 'prod'))!));
      expect(await site.cli.json(['versions'])).toEqual(history);
    });
  },
  ['moto_server'],
);
