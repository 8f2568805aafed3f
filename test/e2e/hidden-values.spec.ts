import { Ledger } from '../support/index.js';
import { stateText } from '../support/state-files.js';

const marked = (name: string) => ({ sensitive_attributes: [[{ type: 'get_attr', value: name }]] });
const PARAMETER = { attributes: { name: '/app/stage', value: 'production' }, ...marked('value') };

describe('hidden values', () => {
  let ledger: Ledger;
  beforeAll(async () => void (ledger = await Ledger.start()));

  const run = (state: string, ...args: string[]) => ledger.cli.run([...args, '--state', state]);
  const attributes = async (state: string, address: string) =>
    (await ledger.cli.json(['show', address, '--state', state]))[0].attributes;

  it('are explained, allowed by an admin with a reason, and hidden again', async () => {
    const bucket = { attributes: { id: 'acme-production-logs', token: 'production' } };
    await ledger.writeState(
      'app',
      stateText({ 'aws_ssm_parameter.stage': PARAMETER, 'aws_s3_bucket.logs': bucket }),
    );
    expect((await run('app', 'search', 'acme-production-logs')).stdout).toContain(
      'Hidden values are not searched',
    );
    expect((await run('app', 'search', 'nothing-like-it')).stdout).toBe(
      (await run('app', 'search', 'production')).stdout,
    );

    const { stdout } = await run('app', 'secrets', 'explain', 'aws_s3_bucket.logs', 'id');
    expect(stdout).toMatch(/id: it holds a value that is secret in aws_/);
    expect(stdout).not.toContain('production');

    await run('app', 'secrets', 'allow', 'aws_s3_bucket.logs', 'id', '--reason', 'It is the stage.');
    await ledger.cli.run(['rebuild']);
    expect(await attributes('app', 'aws_s3_bucket.logs')).toEqual({
      id: 'acme-production-logs',
      token: '(sensitive)',
    });
    expect(await attributes('app', 'aws_ssm_parameter.stage')).toMatchObject({ value: '(sensitive)' });
    expect((await run('app', 'search', 'acme-production-logs')).stdout).toContain('aws_s3_bucket.logs');
    expect((await run('app', 'secrets', 'allowed')).stdout).toMatch(
      /1 +aws_s3_bucket.logs +id .* admin +It is the stage\./,
    );

    await run('app', 'secrets', 'disallow', 'aws_s3_bucket.logs', 'id', '--reason', 'It is not.');
    expect(await attributes('app', 'aws_s3_bucket.logs')).toMatchObject({ id: 'acme-(sensitive)-logs' });
    expect((await ledger.api('/log?state=app&type=SecretAllowed&type=AllowanceRevoked')).items).toMatchObject(
      [
        {
          type: 'SecretAllowed',
          actor: 'admin',
          data: { address: 'aws_s3_bucket.logs', attribute: 'id' },
          note: 'It is the stage.',
        },
        { type: 'AllowanceRevoked', note: 'It is not.' },
      ],
    );
  });

  it('come to light when they turn out to be the id of a cloud object, and go again when a credential has them', async () => {
    const parameter = { ...PARAMETER, attributes: { name: '/app/bucket', value: 'acme-logs' } };
    const objects: Record<string, object> = {
      'aws_ssm_parameter.bucket': parameter,
      'x.copy': { attributes: { text: 'in acme-logs' } },
    };
    const texts = [];
    for (const [serial, more] of [
      {},
      { 'aws_s3_bucket.logs': { attributes: { id: 'acme-logs' } } },
      { 'x.db': { attributes: { password: 'acme-logs' } } },
    ].entries()) {
      await ledger.writeState('ids', stateText(Object.assign(objects, more), { serial: serial + 1 }));
      texts.push((await attributes('ids', 'x.copy')).text);
    }
    expect(texts).toEqual(['in (sensitive)', 'in acme-logs', 'in (sensitive)']);
  });

  it("are learned from a recorded run's schema, for every state", async () => {
    const objects = {
      'acme_vault.a': { attributes: { seed: 'CANARY-seed', size: 1 } },
      'x.copy': { attributes: { text: 'a CANARY-seed' } },
    };
    await ledger.writeState('unmarked', stateText(objects));
    expect(await attributes('unmarked', 'acme_vault.a')).toMatchObject({ seed: 'CANARY-seed' });

    const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
    const { id, token } = await ledger.api('/states/other/runs', { body: { command: 'plan', context } });
    const call = {
      type: 'CallStarted',
      at: 1,
      call: 1,
      method: 'PlanResourceChange',
      operation: 'plan',
      provider: 'example.com/acme/acme',
    };
    const config = { value: { seed: null, size: 2 }, sensitive: [['seed']] };
    await ledger.api(`/runs/${id}/records`, {
      token,
      body: { first: 0, records: [{ ...call, resourceType: 'acme_vault', request: { config } }] },
    });

    expect(await attributes('unmarked', 'acme_vault.a')).toEqual({ seed: '(sensitive)', size: 1 });
    expect(await attributes('unmarked', 'x.copy')).toEqual({ text: 'a (sensitive)' });
  });
});
