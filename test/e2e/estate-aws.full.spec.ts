// True answers on a stack that is written as public modules are. moto stands in for the AWS APIs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describeEachEngine, Ledger, PROJECT_ROOT, startMoto } from '../support/index.js';
import { askMoto, callMoto } from '../support/moto-objects.js';
import { everythingShown } from '../support/everything-shown.js';

const TIMEOUT_MS = 1_200_000;
const APPLY = ['apply', '-auto-approve'];
const NAME = 'acme-payments';
const FILES = {
  'main.tf': readFileSync(join(PROJECT_ROOT, 'test/fixtures/aws-estate/main.tf'), 'utf8'),
  'hook.zip': Buffer.from(zipSync({ 'index.js': Buffer.from('exports.handler = () => {};') })),
};
const ANYTHING = JSON.stringify({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }],
});

/** Ten changes, each under the object that should report it. The configuration manages the last seven. */
function handChanges(url: string, idOf: (address: string) => string): Record<string, () => Promise<unknown>> {
  const json = (service: string, target: string, body: object) => () =>
    callMoto(url, service, {
      method: 'POST',
      headers: { 'x-amz-target': target, 'content-type': 'application/x-amz-json-1.1' },
      body: JSON.stringify(body),
    });
  const ec2 = (fields: Record<string, string>) => () => askMoto(url, 'ec2', fields);
  const ssh = { IpProtocol: 'tcp', FromPort: '22', ToPort: '22', 'IpRanges.1.CidrIp': '0.0.0.0/0' };
  const permission = Object.fromEntries(
    Object.entries(ssh).map(([name, value]) => [`IpPermissions.1.${name}`, value]),
  );
  return {
    'aws_security_group.app': ec2({
      Action: 'AuthorizeSecurityGroupIngress',
      GroupId: idOf('aws_security_group.app'),
      ...permission,
    }),
    'aws_route_table.main': ec2({
      Action: 'CreateRoute',
      RouteTableId: idOf('aws_route_table.main'),
      DestinationCidrBlock: '203.0.113.0/24',
      GatewayId: idOf('aws_internet_gateway.main'),
    }),
    'aws_iam_role.app': () =>
      askMoto(url, 'iam', {
        Action: 'PutRolePolicy',
        RoleName: `${NAME}-role`,
        PolicyName: 'by-hand',
        PolicyDocument: ANYTHING,
      }),
    'aws_vpc.main': ec2({
      Action: 'CreateTags',
      'ResourceId.1': idOf('aws_vpc.main'),
      'Tag.1.Key': 'Owner',
      'Tag.1.Value': 'nobody',
    }),
    'aws_subnet.private[1]': ec2({
      Action: 'ModifySubnetAttribute',
      SubnetId: idOf('aws_subnet.private[1]'),
      'MapPublicIpOnLaunch.Value': 'true',
    }),
    'aws_s3_bucket_versioning.receipts': () =>
      callMoto(`${url}/${NAME}-receipts?versioning`, 's3', {
        method: 'PUT',
        headers: { 'content-type': 'application/xml' },
        body: '<VersioningConfiguration><Status>Suspended</Status></VersioningConfiguration>',
      }),
    'aws_s3_bucket_public_access_block.receipts': () =>
      callMoto(`${url}/${NAME}-receipts?publicAccessBlock`, 's3', { method: 'DELETE' }),
    'aws_cloudwatch_log_group.app': json('logs', 'Logs_20140328.PutRetentionPolicy', {
      logGroupName: `/ecs/${NAME}`,
      retentionInDays: 1,
    }),
    'aws_ssm_parameter.api_token': json('ssm', 'AmazonSSM.PutParameter', {
      Name: `/${NAME}/api_token`,
      Type: 'SecureString',
      Value: 'CANARY-by-hand-6',
      Overwrite: true,
    }),
    'aws_lambda_function.hook': () =>
      callMoto(`${url}/2015-03-31/functions/${NAME}-hook/configuration`, 'lambda', {
        method: 'PUT',
        headers: { 'content-type': 'application/json' },
        body: '{"Timeout":900}',
      }),
  };
}

describeEachEngine(
  'an AWS estate',
  (engine) => {
    it(
      'has no drift of its own, reports each hand change until it is dealt with, and hides its secrets and nothing else',
      async () => {
        const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
        const cli = ledger.cliIn(ledger.workspace(engine, 'estate', FILES, moto.env));
        const drifted = async (...flags: string[]): Promise<string[]> => {
          const { code, stdout, stderr } = await cli.attempt(['drift', 'check', '--json', ...flags]);
          if (code === 1) throw new Error(stderr);
          const real = JSON.parse(stdout).filter((finding: any) => finding.real);
          expect(code).toBe(real.length > 0 ? 2 : 0);
          return real.map(({ address }: any) => address).sort();
        };

        await cli.run(APPLY);
        // A slow apply saves snapshots on its way.
        const { version: applied } = await ledger.api('/states/estate');
        expect(await drifted()).toEqual([]);

        const { resources } = JSON.parse((await ledger.readState('estate')).toString());
        const stored = new Map<string, any>(
          resources.flatMap(({ type, name, instances }: any) =>
            instances.map(({ index_key: key, attributes }: any) => [
              `${type}.${name}${key === undefined ? '' : JSON.stringify([key])}`,
              attributes,
            ]),
          ),
        );
        const changes = handChanges(moto.url, (address) => stored.get(address).id);
        for (const change of Object.values(changes)) await change();
        // The bucket repeats its versioning.
        const all = [...Object.keys(changes), 'aws_s3_bucket.receipts'].sort();
        expect(await drifted()).toEqual(all);
        await cli.run([...APPLY, '-refresh-only']);
        expect(await drifted()).toEqual(all);

        // This apply puts back what the configuration manages, and adds a rule of its own beside the open port.
        const next = '-var=release=2';
        await cli.run([...APPLY, next]);
        const unmanaged = Object.keys(changes).slice(0, 3).sort();
        expect(await drifted(next)).toEqual(unmanaged);
        const [group] = await cli.json(['drift', '--target', 'aws_security_group.app']);
        expect(group.attributes.filter(({ kind }: any) => kind === 'changed')).toMatchObject([
          { after: { from_port: 22 } },
        ]);

        for (const address of unmanaged)
          await cli.run(['drift', 'accept', address, '--reason', 'It may stay.']);
        await cli.run([...APPLY, next]);
        expect(await drifted(next)).toEqual([]);
        const ports = (await cli.json(['blame', 'aws_security_group.app', 'ingress'])).filter(
          ({ after }: any) => after?.from_port,
        );
        expect(
          ports
            .map(({ after, actor, sideEffectOf }: any) => [
              after.from_port,
              actor,
              sideEffectOf !== undefined,
            ])
            .sort(),
        ).toEqual([
          [22, '(outside change)', false],
          [443, 'admin', true],
          [8443, 'admin', true],
        ]);

        const { token } = await ledger.api('/tokens', { body: { name: 'reader', role: 'reader' } });
        const shown = await everythingShown(ledger, 'estate', token);
        expect(shown.match(/.{0,40}CANARY.{0,20}/g)).toBeNull();
        for (const secret of [
          stored.get('random_password.db').result,
          stored.get('aws_launch_template.app').user_data,
        ])
          expect(shown).not.toContain(JSON.stringify(secret).slice(1, -1));
        for (const [address, { id, arn, name, bucket }] of stored) {
          const [{ attributes }] = (
            await ledger.api(`/states/estate/objects?at=${applied}&address=${encodeURIComponent(address)}`, {
              token,
            })
          ).items;
          expect([address, attributes.id, attributes.arn, attributes.name, attributes.bucket]).toEqual([
            address,
            id,
            arn,
            name,
            bucket,
          ]);
        }
        for (const value of [`${NAME}-receipts`, '0.0.0.0/0', stored.get('aws_vpc.main').id])
          expect(
            (await ledger.api(`/search?value=${encodeURIComponent(value)}`, { token })).items.length,
          ).toBeGreaterThan(0);
        const { token: consumer } = await ledger.api('/tokens', {
          body: { name: 'consumer', role: 'outputs' },
        });
        const { outputs } = JSON.parse(
          (await ledger.download('/state/estate', { token: consumer })).toString(),
        );
        expect(Object.keys(outputs).sort()).toEqual(['bucket', 'vpc_id']);
      },
      TIMEOUT_MS,
    );
  },
  ['moto_server'],
);
