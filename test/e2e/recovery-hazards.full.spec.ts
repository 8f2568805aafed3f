import { describeEachEngine, describeWithTools, Ledger, waitFor } from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack, unwrapped } from '../support/rules-workload.js';

const TWO_THINGS = restObject('a', 'n = 1') + restObject('b', 'a = restapi_object.a.id');
const KEYS = `
  key_provider "pbkdf2" "key" {
    passphrase = "a passphrase that is long enough"
    iterations = 200000
  }
  method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }`;
const encrypting = (what: string) => `terraform {\n encryption {${KEYS}\n${what}\n}\n}\n`;
const STATE = 'state { method = method.aes_gcm.aes }';

let ledger: Ledger;
beforeAll(async () => void (ledger = await Ledger.start()));

/** An apply that has created `a` and is waiting for the answer about `b`. */
async function stalledApply({ api, cli }: RuledStack, args: string[] = [], env = {}) {
  const hold = api.hold({ method: 'POST', skip: 1, times: 1 });
  const apply = cli.spawn(['apply', '--yes', ...args], { env });
  await hold.reached;
  return { apply, hold };
}

describeEachEngine('an apply', (engine) => {
  it('that waits for the lock of a run does not get it by a forced unlock', async () => {
    const stack = await RuledStack.start(ledger, engine, TWO_THINGS, '');
    await stack.cli.run(['plan', '-out=saved']);
    const { id: waitingId } = await latestRun(ledger, stack.state);
    const { apply } = await stalledApply(stack);
    const { id } = await latestRun(ledger, stack.state);
    const waiting = stack.cli.spawn(['apply', '-lock-timeout=15s', 'saved']);
    await waitFor('its approval', async () => (await ledger.api(`/runs/${waitingId}`)).approval);
    killEverything(apply);
    await stack.cli.run(['unlock', '--force']);

    const { code, output } = await waiting.finished;
    expect([code, unwrapped(output)]).toEqual([1, expect.stringContaining(`tfledger recover ${id}`)]);
    expect(unwrapped(output)).toContain('Error acquiring the state lock');
    expect(stack.api.requestsOf('POST')).toHaveLength(2);
  });

  it('stops when its token is revoked, and loses nothing', async () => {
    const stack = await RuledStack.start(
      ledger,
      engine,
      TWO_THINGS + restObject('c', 'b = restapi_object.b.id'),
      '',
    );
    const { token } = await ledger.api('/tokens', { body: { name: engine, role: 'writer' } });
    const { apply, hold } = await stalledApply(stack, [], { TFLEDGER_TOKEN: token });
    await ledger.cli.run(['token', 'revoke', engine, '--yes']);
    hold.release();
    expect(await apply.finished).toMatchObject({ code: 1, stderr: expect.stringContaining('revoked') });
    expect([...stack.api.objects.keys()]).toEqual(['a', 'b']);
    expect(await stack.cli.json(['recover', '--yes'])).toMatchObject({
      changes: [{ address: 'restapi_object.a' }, { address: 'restapi_object.b' }],
      inDoubt: [],
    });
  });
});

describeWithTools(['tofu'], "OpenTofu's encryption", () => {
  const start = (encryption: string) => RuledStack.start(ledger, 'tofu', encryption + TWO_THINGS, '');

  it.each([
    ['the configuration', encrypting(STATE), {}],
    ['the environment', '', { TF_ENCRYPTION: `${KEYS}\n${STATE}` }],
  ])('in %s keeps a first apply from being recovered in clear', async (_where, encryption, env) => {
    const stack = await start(encryption);
    killEverything((await stalledApply(stack, [], env)).apply);
    expect((await stack.cli.attempt(['recover', '--force', '--yes'])).stderr).toMatch(
      /encrypted[^]*--dismiss/,
    );
    expect(await stack.cli.json(['versions'])).toEqual([]);
  });

  it('of remote states alone does not', async () => {
    const stack = await start(
      encrypting('remote_state_data_sources {\n default { method = method.aes_gcm.aes }\n}'),
    );
    killEverything((await stalledApply(stack)).apply);
    expect(await stack.cli.json(['recover', '--force', '--yes'])).toMatchObject({ version: 1 });
  });

  it('leaves a failed apply saved, but not one whose last write was refused', async () => {
    const stack = await start(encrypting(STATE));
    stack.api.fail({ method: 'POST' }, 400);
    await stack.cli.attempt(['apply', '--yes']);
    expect(await latestRun(ledger, stack.state)).toMatchObject({ status: 'failed', needsRecovery: false });
    stack.api.heal();

    // The engine saves what it has when it is interrupted.
    const { apply, hold } = await stalledApply(stack);
    apply.child.kill('SIGINT');
    await waitFor('a version', async () => (await latestRun(ledger, stack.state)).versions.length > 0);
    await stack.cli.run(['unlock', '--force']);
    hold.release();
    await apply.finished;
    expect(await latestRun(ledger, stack.state)).toMatchObject({ needsRecovery: true });
  });
});
