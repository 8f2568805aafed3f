import { describeWithTools, Ledger, startMoto } from '../support/index.js';
import { latestRun } from '../support/recorded-runs.js';

const MAIN = `provider "aws" {
  region                      = "us-east-1"
  access_key                  = "fake"
  secret_key                  = "fake"
  skip_metadata_api_check     = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_ssm_parameter" "key" {
  name             = provider::aws::arn_parse(aws_vpc.main.arn).service
  type             = "SecureString"
  value_wo         = "write-only"
  value_wo_version = 1
}
resource "aws_security_group" "gate" {
  vpc_id = aws_vpc.main.id
  provisioner "local-exec" { command = "test -e fixed" }
}
resource "aws_security_group" "web" {
  vpc_id = aws_security_group.gate.vpc_id
  dynamic "ingress" {
    for_each = { 80 = aws_vpc.main.id, 443 = "https" }
    content {
      description = ingress.value
      from_port   = ingress.key
      to_port     = ingress.key
      protocol    = "tcp"
      cidr_blocks = ["10.0.0.0/8"]
    }
  }
}
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}`;

describeWithTools(['terraform', 'moto_server'], 'a failed apply on the AWS provider', () => {
  it('replays, and resumes with sets whose items have become known', async () => {
    const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
    const workspace = ledger.workspace('terraform', 'aws', { 'main.tf': MAIN }, moto.env);
    const cli = ledger.cliIn(workspace);
    expect((await cli.attempt(['apply', '--yes'])).output).toContain('provisioner error');
    const { id } = await latestRun(ledger, 'aws');

    expect(await cli.json(['replay', id])).toMatchObject({
      reproduced: true,
      reasons: [expect.stringContaining('provisioner')],
    });
    workspace.write({ fixed: '' });
    await cli.run(['resume', id]);
    expect((await latestRun(ledger, 'aws')).changes).toEqual({ create: 1, replace: 1 });
  }, 600_000);
});
