import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachEngine, Ledger, PROJECT_ROOT, startMoto, waitFor } from '../support/index.js';
import { killEverything, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { runsOf } from '../support/recorded-runs.js';

const TIMEOUT_MS = 900_000;
const STACK = Object.fromEntries(
  ['main.tf', 'modules/service/main.tf'].map((name) => [
    name,
    readFileSync(join(PROJECT_ROOT, 'test/fixtures/aws', name), 'utf8'),
  ]),
);

const FAILS_LAST = `
  resource "terraform_data" "fails" {
    depends_on = [module.us, module.eu]
    provisioner "local-exec" { command = "false" }
  }`;

/** What a second create would not fail on, but silently double. */
const UNNAMED = {
  aws_vpc: { action: 'DescribeVpcs', pattern: /<vpcId>[^<]+/g },
  aws_subnet: { action: 'DescribeSubnets', pattern: /<subnetId>[^<]+/g },
};

async function countInMoto(
  url: string,
  { action, pattern }: { action: string; pattern: RegExp },
): Promise<number> {
  let count = 0;
  for (const region of ['us-east-1', 'eu-west-1']) {
    const response = await fetch(url, {
      method: 'POST',
      body: new URLSearchParams({ Action: action, Version: '2016-11-15' }),
      headers: {
        authorization: `AWS4-HMAC-SHA256 Credential=fake/20200101/${region}/ec2/aws4_request, Signature=0`,
      },
    });
    count += new Set((await response.text()).match(pattern)).size;
  }
  return count;
}

describeEachEngine(
  'an AWS stack on moto',
  (engine) => {
    it(
      'is killed and recovered with no duplicate and no "already exists" beyond the calls in doubt',
      async () => {
        const [ledger, moto] = await Promise.all([Ledger.start(SHORT_LEASE), startMoto()]);
        const workspace = ledger.workspace(engine, 'aws', { ...STACK, 'backend.tf': '' }, moto.env);
        const cli = ledger.cliIn(workspace);
        const counts = () => Promise.all(Object.values(UNNAMED).map((kind) => countInMoto(moto.url, kind)));
        const defaults = await counts();

        const apply = cli.spawn(['apply', '-auto-approve']);
        const createdBeforeKill = engine === 'tofu' ? 24 : 16;
        await waitFor(
          'part of the stack',
          () =>
            (apply.output.match(/Creation complete/g)?.length ?? 0) >= createdBeforeKill ||
            apply.child.exitCode !== null,
          TIMEOUT_MS,
        );
        expect(apply.child.exitCode).toBeNull();
        killEverything(apply);
        const run = await stoppedRun(ledger, 'aws');
        const report = await ledger.cli.json(['recover', run.id, '--yes']);
        const restored = report.changes.map(({ address }: any) => address);
        const inDoubt = report.inDoubt.map(({ address }: any) => address);
        expect(restored.length).toBeGreaterThanOrEqual(createdBeforeKill - 1);

        const shown = JSON.stringify([report, await ledger.cli.json(['run', run.id, '--all'])]);
        const password = JSON.parse(String(await ledger.readState('aws'))).resources.find(
          ({ type }: any) => type === 'random_password',
        ).instances[0].attributes.result;
        for (const secret of [password, 'CANARY-api-token-1234', 'CANARY-write-only-5678']) {
          expect(shown).not.toContain(secret);
        }

        // An apply refuses to repeat a create whose object it finds.
        await cli.attempt(['doubts', 'adopt', '--yes']);
        for (const { address } of await cli.json(['doubts']))
          await cli.run(['doubts', 'dismiss', address, '--yes', '--reason', 'It may be created again']);

        workspace.write({ 'fails.tf': FAILS_LAST });
        await cli.attempt(['apply', '-auto-approve']);
        const next = await ledger.cli.json(['run', (await runsOf(ledger, 'aws'))[0].id]);
        // It needs none only if every answer that was recorded equals what the engine saved.
        expect(next).toMatchObject({ status: 'failed', needsRecovery: false });
        const managed = next.plannedChanges.filter(
          ({ address, action }: any) => action !== 'read' && !inDoubt.includes(address),
        );
        expect(
          managed.filter(({ address, action }: any) => action !== 'create' || restored.includes(address)),
        ).toEqual([]);
        const failed = next.diagnostics.filter(({ severity }: any) => severity === 'error');
        expect(
          failed.filter(({ address }: any) => ![...inDoubt, 'terraform_data.fails'].includes(address)),
        ).toEqual([]);

        const { resources } = await workspace.state();
        const inMoto = await counts();
        Object.keys(UNNAMED).forEach((type, index) => {
          const inState = resources
            .filter((resource: any) => resource.type === type)
            .flatMap(({ instances }: any) => instances);
          const extra = inMoto[index]! - defaults[index]! - inState.length;
          expect(extra).toBeGreaterThanOrEqual(0);
          expect(extra).toBeLessThanOrEqual(
            inDoubt.filter((address: string) => address.includes(`${type}.`)).length,
          );
        });
      },
      TIMEOUT_MS,
    );
  },
  ['moto_server'],
);
