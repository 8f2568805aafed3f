import { describeWithTools, Ledger, startMoto } from '../support/index.js';

const TIMEOUT_MS = 900_000;
const APPLY = ['apply', '-auto-approve'];

const STACK = `
provider "aws" {
  region                      = "us-east-1"
  s3_use_path_style           = true
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_security_group" "office" {
  vpc_id = aws_vpc.main.id
  ingress {
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = ["10.1.0.0/16"]
  }
}
resource "aws_s3_bucket" "plain" { bucket = "plain-logs" }
resource "aws_s3_bucket" "kept" { bucket = "payments-data" }
resource "aws_s3_bucket_versioning" "kept" {
  bucket = aws_s3_bucket.kept.id
  versioning_configuration { status = "Enabled" }
}
`;

const OPEN_RULE = `
resource "aws_security_group" "web" { vpc_id = aws_vpc.main.id }
resource "aws_vpc_security_group_ingress_rule" "web" {
  security_group_id = aws_security_group.web.id
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
}
`;

async function openPort(url: string, GroupId: string): Promise<void> {
  const rule = { IpProtocol: 'tcp', FromPort: '3389', ToPort: '3389', 'IpRanges.1.CidrIp': '0.0.0.0/0' };
  const fields = Object.fromEntries(
    Object.entries(rule).map(([name, value]) => [`IpPermissions.1.${name}`, value]),
  );
  const response = await fetch(url, {
    method: 'POST',
    body: new URLSearchParams({
      Action: 'AuthorizeSecurityGroupIngress',
      Version: '2016-11-15',
      GroupId,
      ...fields,
    }),
    headers: {
      authorization: 'AWS4-HMAC-SHA256 Credential=fake/20200101/us-east-1/ec2/aws4_request, Signature=0',
    },
  });
  expect(response.status).toBe(200);
}

describeWithTools(['tofu', 'moto_server'], 'the examples, under the real AWS provider', () => {
  it(
    'answer as the configuration and the API have it, and block as checks',
    async () => {
      const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
      const workspace = ledger.workspace('tofu', 'prod/aws', { 'main.tf': STACK }, moto.env);
      const cli = ledger.cliIn(workspace);
      const example = (name: string) => cli.json(['query', '--example', name]);
      for (const name of ['unversioned-buckets', 'open-to-the-world'])
        await cli.run(['check', 'add', name, '--example', name, '--blocking']);
      const { stderr } = await cli.run(APPLY);
      expect(stderr).toContain('? aws_s3_bucket.plain bucket="plain-logs" (turns on a value');
      expect(await example('unversioned-buckets')).toMatchObject([{ address: 'aws_s3_bucket.plain' }]);
      expect(await example('open-to-the-world')).toEqual([]);

      const [{ attributes }] = await cli.json(['show', 'aws_security_group.office']);
      await openPort(moto.url, attributes.id);
      await cli.attempt(['drift', 'check']);
      expect(await example('open-to-the-world')).toMatchObject([
        { group_id: attributes.id, from_port: 3389 },
      ]);

      workspace.write({ 'open.tf': OPEN_RULE });
      const refused = await cli.attempt(APPLY);
      expect(refused.code).toBe(1);
      expect(refused.stderr.match(/^tfledger: {3}! .*/gm)).toEqual([
        expect.stringMatching(/aws_vpc_security_group_ingress_rule.web .*from_port=443/),
      ]);

      // Once the rule exists, the next refresh shows it in its group too.
      await cli.run(['check', 'set', 'open-to-the-world', '--no-blocking']);
      await cli.run(APPLY);
      await cli.run(['check', 'set', 'open-to-the-world', '--blocking']);
      expect((await cli.run(APPLY)).stderr).toMatch(/= aws_security_group.web .*already there/);
    },
    TIMEOUT_MS,
  );
});
