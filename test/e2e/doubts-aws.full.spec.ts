import { AwsGate, type Fate, isCreating } from '../support/aws-gate.js';
import { describeEachEngine, type Engine, Ledger, startMoto, waitFor } from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { askMoto, objectsInMoto, objectsInState, tagsIn } from '../support/moto-objects.js';

const TIMEOUT_MS = 900_000;
const WRITE_ONLY = 'CANARY-write-only-5678';

const PARENTS = `
  provider "aws" {
    region                      = "us-east-1"
    s3_use_path_style           = true
    skip_metadata_api_check     = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
    max_retries                 = 1
  }
  resource "aws_vpc" "parent" { cidr_block = "10.1.0.0/16" }
  resource "aws_subnet" "parent" {
    vpc_id     = aws_vpc.parent.id
    cidr_block = "10.1.0.0/24"
  }
  resource "aws_route_table" "parent" { vpc_id = aws_vpc.parent.id }
  resource "aws_security_group" "parent" { vpc_id = aws_vpc.parent.id }
  resource "aws_iam_user" "parent" { name = "parent" }
  locals {
    trust = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
  }
  resource "aws_iam_role" "parent" { assume_role_policy = local.trust }`;

const CHILDREN: Record<string, string> = {
  aws_vpc: 'cidr_block = "10.2.0.0/16"\nenable_dns_hostnames = true\ntags = { Name = "new" }',
  aws_subnet: 'vpc_id = aws_vpc.parent.id\ncidr_block = "10.1.1.0/24"',
  aws_route_table: 'vpc_id = aws_vpc.parent.id',
  aws_route_table_association: 'subnet_id = aws_subnet.parent.id\nroute_table_id = aws_route_table.parent.id',
  aws_security_group:
    'name_prefix = "web-"\nvpc_id = aws_vpc.parent.id\ningress {\nfrom_port = 443\nto_port = 443\nprotocol = "tcp"\ncidr_blocks = ["10.1.0.0/16"]\n}',
  aws_vpc_security_group_ingress_rule:
    'security_group_id = aws_security_group.parent.id\ncidr_ipv4 = "10.1.0.0/16"\nip_protocol = "tcp"\nfrom_port = 5432\nto_port = 5432',
  aws_security_group_rule:
    'type = "egress"\nsecurity_group_id = aws_security_group.parent.id\ncidr_blocks = ["10.3.0.0/16"]\nprotocol = "tcp"\nfrom_port = 80\nto_port = 80',
  aws_internet_gateway: 'vpc_id = aws_vpc.parent.id\ntags = { Name = "new" }',
  aws_launch_template: 'name = "app"\nuser_data = base64encode("true")',
  aws_s3_bucket: 'bucket = "example-new"\nforce_destroy = true',
  aws_sqs_queue: 'name = "jobs"',
  aws_ssm_parameter: `name = "/wo"\ntype = "SecureString"\nvalue_wo = "${WRITE_ONLY}"\nvalue_wo_version = 1`,
  aws_iam_role: 'name = "new"\nassume_role_policy = local.trust',
  aws_iam_role_policy:
    'role = aws_iam_role.parent.id\npolicy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sqs:*", Resource = "*" }] })',
  aws_iam_access_key: 'user = aws_iam_user.parent.name',
};
const TYPES = Object.keys(CHILDREN).sort();

/** A state with one create of each type in doubt. */
async function killedWith(engine: Engine, fate: Fate) {
  const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
  const gate = await AwsGate.start(moto.url);
  const workspace = ledger.workspace(
    engine,
    'aws',
    { 'main.tf': PARENTS },
    { ...moto.env, AWS_ENDPOINT_URL: gate.url },
  );
  const cli = ledger.cliIn(workspace);
  const defaults = await objectsInMoto(moto.url);
  await cli.run(['apply', '--yes']);
  workspace.write({
    'new.tf': TYPES.map((type) => `resource "${type}" "new" {\n${CHILDREN[type]}\n}\n`).join(''),
  });
  gate.fateOf = (action) => (isCreating(action) ? fate : 'pass');
  const apply = cli.spawn(['apply', '--yes', '-parallelism=20']);
  await waitFor(
    'every create',
    () => gate.lost === TYPES.length || apply.child.exitCode !== null,
    TIMEOUT_MS,
  );
  killEverything(apply);
  gate.fateOf = () => 'pass';
  await cli.run(['recover', '--yes', '--force']);
  const adopt = async (...flags: string[]) => {
    gate.actions.length = 0;
    const rows = JSON.parse((await cli.attempt(['doubts', 'adopt', '--json', ...flags])).stdout);
    expect(gate.actions.filter((action) => !/^(Describe|List|Get|GET|HEAD)/.test(action))).toEqual([]);
    return Object.fromEntries<any>(rows.map((row: any) => [row.resourceType, row]));
  };
  const created = async () => (await objectsInMoto(moto.url)).filter((object) => !defaults.includes(object));
  return { ledger, moto, gate, cli, adopt, created };
}

const outcomesOf = (rows: Record<string, any>) =>
  Object.fromEntries(TYPES.map((type) => [type, rows[type]?.outcome]));
const all = (outcome: string) => Object.fromEntries(TYPES.map((type) => [type, outcome]));

describeEachEngine(
  'the lookup on moto',
  (engine) => {
    it(
      'adopts an object of each type, and leaves the next plan only what the creates had yet to do',
      async () => {
        const { ledger, moto, cli, adopt, created } = await killedWith(engine, 'lose-answer');
        const VpcId = (await cli.json(['show', 'aws_vpc.parent']))[0].attributes.id;
        const [RouteTableId] = tagsIn(
          await askMoto(moto.url, 'ec2', { Action: 'CreateRouteTable', VpcId }),
          'routeTableId',
        );

        const rows = await adopt('--yes');
        expect(outcomesOf(rows)).toEqual({ ...all('adopted'), aws_route_table: 'ambiguous' });
        expect(rows.aws_route_table.candidates).toEqual(
          expect.arrayContaining([RouteTableId, expect.not.stringMatching(RouteTableId!)]),
        );
        expect(rows).toMatchObject({
          aws_iam_role: { mayBeOlder: false },
          aws_vpc: { mayBeOlder: true, unfinished: ['enable_dns_hostnames'] },
          aws_security_group: { unfinished: ['ingress'] },
          aws_iam_access_key: { lost: expect.arrayContaining(['secret']) },
        });
        await askMoto(moto.url, 'ec2', { Action: 'DeleteRouteTable', RouteTableId: RouteTableId! });
        expect((await adopt('--yes')).aws_route_table.outcome).toBe('adopted');

        const state = String(await ledger.readState('aws'));
        expect(state).not.toContain(WRITE_ONLY);
        const listed = objectsInState(JSON.parse(state)).filter(
          (object) => !object.startsWith('aws_security_group_rule '),
        );
        expect(listed).toEqual(await created());
        const { stdout } = await cli.run(['plan']);
        expect(stdout.match(/(?<=# )\S+ (will|must) be .*/g)).toEqual([
          'aws_internet_gateway.new will be updated in-place',
          'aws_security_group.new will be updated in-place',
          'aws_vpc.new will be updated in-place',
        ]);
      },
      TIMEOUT_MS,
    );

    it(
      'says that an object is absent only when the API has shown it',
      async () => {
        const { moto, gate, cli, adopt } = await killedWith(engine, 'lose-request');
        for (const fate of ['deny', 'throttle'] as const) {
          gate.fateOf = () => fate;
          expect(outcomesOf(await adopt('--yes'))).toEqual(all('unknown'));
        }
        gate.fateOf = () => 'pass';
        await askMoto(moto.url, 'ec2', { Action: 'CreateVpc', CidrBlock: '10.2.0.0/16' });

        const rows = await adopt('--yes');
        expect(outcomesOf(rows)).toEqual({
          ...all('absent'),
          aws_security_group_rule: 'unknown',
          aws_vpc: 'unknown',
        });
        expect(rows.aws_vpc.reason).toContain('differs in tags');
        expect(await cli.json(['doubts'])).toHaveLength(2);
      },
      TIMEOUT_MS,
    );
  },
  ['moto_server'],
);
