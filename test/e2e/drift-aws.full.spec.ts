import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { everythingShown } from '../support/everything-shown.js';
import { describeEachEngine, Ledger, PROJECT_ROOT, startMoto } from '../support/index.js';

const TIMEOUT_MS = 1_200_000;
const GROUP = 'module.us.aws_security_group.web';
const read = (name: string) => readFileSync(join(PROJECT_ROOT, 'test/fixtures/aws', name), 'utf8');

/** The group's rules are left alone, so the next apply takes the open port into state and does not close it. */
const STACK = {
  'backend.tf': '',
  'main.tf': read('main.tf'),
  'modules/service/main.tf': read('modules/service/main.tf').replace(
    /resource "aws_security_group" "web" \{/,
    '$&\n  lifecycle { ignore_changes = [ingress] }',
  ),
};

async function openPort(url: string, GroupId: string): Promise<void> {
  const rule = { IpProtocol: 'tcp', FromPort: '3389', ToPort: '3389', 'IpRanges.1.CidrIp': '0.0.0.0/0' };
  const fields = Object.entries(rule).map(([name, value]) => [`IpPermissions.1.${name}`, value]);
  const response = await fetch(url, {
    method: 'POST',
    body: new URLSearchParams({
      Action: 'AuthorizeSecurityGroupIngress',
      Version: '2016-11-15',
      GroupId,
      ...Object.fromEntries(fields),
    }),
    headers: {
      authorization: 'AWS4-HMAC-SHA256 Credential=fake/20200101/us-east-1/ec2/aws4_request, Signature=0',
    },
  });
  expect(response.status).toBe(200);
}

describeEachEngine(
  'an AWS stack on moto',
  (engine) => {
    it(
      'lists a port opened by hand under ignore_changes with its window, credits no apply for it, and shows no secret',
      async () => {
        const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
        const cli = ledger.cliIn(ledger.workspace(engine, 'aws', STACK, moto.env));
        const attributesOf = async (address: string) =>
          (await cli.json(['show', address, '--reveal']))[0].attributes;
        await cli.run(['apply', '-auto-approve']);

        const openedAt = new Date().toISOString();
        await openPort(moto.url, (await attributesOf(GROUP)).id);
        const { code, stdout } = await cli.attempt(['drift', 'check', '--json']);
        expect(code).toBe(0);
        const finding = JSON.parse(stdout).find(({ address }: any) => address === GROUP);
        expect(finding).toMatchObject({ kind: 'ignored' });
        expect(finding.attributes).toContainEqual(
          expect.objectContaining({ after: expect.objectContaining({ from_port: 3389 }) }),
        );
        expect([finding.lastClean < openedAt, openedAt < finding.firstSeen]).toEqual([true, true]);

        await cli.run(['apply', '-auto-approve', '-var=release2=true']);
        expect((await cli.json(['blame', GROUP, 'ingress'])).at(-1)).toMatchObject({
          actor: '(outside change)',
          after: { from_port: 3389 },
          outside: { since: finding.lastClean, until: finding.firstSeen },
        });

        const secrets = [
          'CANARY-api-token-1234',
          'CANARY-write-only-5678',
          (await attributesOf('random_password.db')).result,
          (await attributesOf('aws_iam_access_key.ci')).secret,
          (await attributesOf('aws_launch_template.app')).user_data,
          (await attributesOf('tls_private_key.deploy')).private_key_pem.split('\n')[1],
        ];
        const { token } = await ledger.api('/tokens', { body: { name: 'reader', role: 'reader' } });
        const shown = await everythingShown(ledger, 'aws', token);
        expect(shown).toContain('aws_launch_template.app');
        expect(secrets.filter((secret) => shown.includes(secret))).toEqual([]);
        expect((await ledger.api(`/search?value=${secrets[2]}`, { token })).items).toEqual([]);
        expect(await cli.json(['secrets', 'aws_ssm_parameter.write_only'])).toContainEqual(
          expect.objectContaining({ path: 'value_wo', writes: 1 }),
        );
      },
      TIMEOUT_MS,
    );
  },
  ['moto_server'],
);
