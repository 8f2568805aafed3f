// The real AWS provider has what restapi lacks: identities, sets, private data, the older SDK and two aliases.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { AwsGate } from '../support/aws-gate.js';
import { describeEachEngine, Ledger, PROJECT_ROOT, startMoto } from '../support/index.js';

describeEachEngine(
  'a quick plan of the AWS stack',
  (engine) => {
    it('equals the full plan after an update, a create and a destroy, in one pass and with few requests', async () => {
      const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
      const gate = await AwsGate.start(moto.url);
      const workspace = ledger.workspace(
        engine,
        'aws',
        { 'backend.tf': '' },
        { ...moto.env, AWS_ENDPOINT_URL: gate.url },
      );
      cpSync(join(PROJECT_ROOT, 'test/fixtures/aws'), workspace.dir, { recursive: true });
      const cli = ledger.cliIn(workspace);
      const changesIn = async (file: string) =>
        JSON.parse((await workspace.run(['show', '-json', file])).stdout)
          .resource_changes.filter(({ change }: any) => change.actions[0] !== 'no-op')
          .map(({ address, change }: any) => ({ address, change }));
      await cli.run(['apply', '-auto-approve']);
      // This one saves what the API has filled in since.
      await cli.run(['apply', '-auto-approve']);

      const main = workspace.read('main.tf');
      const queue = 'resource "aws_sqs_queue" "added" { name = aws_iam_user.ci.name }';
      for (const edited of [
        main.replace('default = "10.9.0.0/24"', 'default = "10.8.0.0/24"'),
        main + queue,
        main.replace(/^resource "aws_iam_access_key".*$/m, ''),
      ]) {
        workspace.write({ 'main.tf': edited });
        gate.actions.length = 0;
        const { stderr } = await cli.run(['plan', '--quick', '-out=quick.plan']);
        const requests = gate.actions.splice(0).length;
        await workspace.run(['plan', '-out=full.plan']);
        const full = await changesIn('full.plan');
        expect([await changesIn('quick.plan'), full.length]).toEqual([full, 1]);
        expect(stderr).not.toMatch(/Planning again|reads every object/);
        expect(requests).toBeLessThan(gate.actions.length / 4);
      }
      await cli.run(['apply', 'quick.plan']);
      expect((await workspace.attempt(['plan', '-detailed-exitcode'])).code).toBe(0);
    }, 900_000);
  },
  ['moto_server'],
);
