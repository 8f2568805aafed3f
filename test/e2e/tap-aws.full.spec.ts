import { Ledger, describeWithTools, startMoto } from '../support/index.js';
import { callsOf, latestRun } from '../support/recorded-runs.js';
import { decryptEverything } from '../support/stored-payloads.js';

const SECRETS = { TF_VAR_key: 'CANARY-secret-key', TF_VAR_value: 'CANARY-write-only' };

describeWithTools(['terraform', 'moto_server'], 'the tap on the AWS provider', () => {
  it('stores neither its secret key nor a write-only value', async () => {
    const [ledger, moto] = await Promise.all([Ledger.start(), startMoto()]);
    const main = `variable "key" { ephemeral = true }
      variable "value" { ephemeral = true }
      provider "aws" {
        region                      = "us-east-1"
        access_key                  = "fake"
        secret_key                  = var.key
        skip_metadata_api_check     = true
        skip_credentials_validation = true
        skip_requesting_account_id  = true
      }
      resource "aws_ssm_parameter" "a" {
        name             = "an-ordinary-name"
        type             = "SecureString"
        value_wo         = var.value
        value_wo_version = 1
      }`;
    const workspace = ledger.workspace('terraform', 'aws', { 'main.tf': main }, { ...moto.env, ...SECRETS });
    await ledger.cliIn(workspace).run(['apply', '-auto-approve']);
    expect(await callsOf(ledger, await latestRun(ledger, 'aws'), 'create')).toMatchObject([
      { address: 'aws_ssm_parameter.a', status: 'succeeded', request: { writeOnly: ['value_wo'] } },
    ]);

    const stored = await decryptEverything(ledger);
    expect(stored.includes('an-ordinary-name')).toBe(true);
    expect(Object.values(SECRETS).filter((secret) => stored.includes(secret))).toEqual([]);
  }, 600_000);
});
