import { ECHO_REQUIREMENT, initWithEchoProvider } from '../support/echo-provider/index.js';
import { describeEachEngine, Ledger } from '../support/index.js';
import { restObject, RuledStack, unwrapped } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('retries', (engine) => {
  const start = (rules: string, resources = restObject('a', 'n = 1')) =>
    RuledStack.start(ledger, engine, resources, rules);
  const of = (id: string) => ({ method: 'POST', where: ({ body }: any) => body.id === id });

  it('finishes a create after two 409s, and by default repeats a throttled read', async () => {
    const stack = await start('retry:\n  - { match: "code .409", on: [create], backoff: 10ms }');
    stack.api.fail({ method: 'POST', times: 2 }, 409);
    await stack.cli.run(APPLY);

    expect(stack.api.requestsOf('POST').map(({ status }) => status)).toEqual([409, 409, 201]);
    expect([...stack.api.objects.keys()]).toEqual(['a']);
    const failed = { retryable: true, rule: 'tfledger.yaml:2', delayMs: expect.any(Number) };
    expect(await stack.calls('create')).toMatchObject([
      {
        address: 'restapi_object.a',
        status: 'succeeded',
        attemptCount: 3,
        attempts: [
          { attempt: 1, ...failed },
          { attempt: 2, ...failed },
        ],
      },
    ]);

    stack.api.fail({ method: 'GET', times: 1 }, 429);
    expect(await stack.planCode()).toBe(0);
    expect(await stack.calls('read')).toMatchObject([
      { status: 'succeeded', attempts: [{ rule: 'built-in network' }] },
    ]);
  });

  it('gives up at a non-retryable error, without a rule, at the cap and at the timeout', async () => {
    const names = ['denied', 'unruled', 'capped', 'slow'];
    const stack = await start(
      `retry:
  - { match: AccessDenied, retryable: false }
  - { match: busy, target: restapi_object.slow, attempts: 1000, backoff: 10ms, max_backoff: 100ms, timeout: 2s }
  - { match: busy, attempts: 3, backoff: 10ms }`,
      names.map((name) => restObject(name, 'n = 1')).join(''),
    );
    stack.api.fail(of('denied'), 403, 'AccessDenied while busy');
    stack.api.fail(of('unruled'), 400, 'Throttling');
    stack.api.fail(of('capped'), 409, 'busy');
    stack.api.fail({ ...of('slow'), times: 1 }, 409, 'busy-at-first');
    stack.api.fail(of('slow'), 409, 'busy-at-last');
    const { code, output } = await stack.cli.attempt(APPLY);

    expect(code).toBe(1);
    const [denied, unruled, capped, slow] = names.map(
      (id) => stack.api.requestsOf('POST').filter(of(id).where).length,
    );
    expect([denied, unruled, capped]).toEqual([1, 1, 3]);
    expect(output).toContain(`that was attempt ${slow}, and the timeout is over`);
    expect(output).toContain('busy-at-last');
    expect(output).not.toContain('busy-at-first');
    const calls = await stack.calls('create');
    const attempts = (name: string) =>
      calls.find(({ address }) => address === `restapi_object.${name}`).attempts;
    expect(attempts('denied')).toMatchObject([{ retryable: false, rule: 'tfledger.yaml:2' }]);
    expect(attempts('slow')).toHaveLength(slow!);
  });

  it('never repeats a create that returned an object', async () => {
    const workspace = ledger.workspace(engine, `half-made/${engine}`, {
      'main.tf': `${ECHO_REQUIREMENT}resource "echo_thing" "a" { behaviour = "fail" }`,
      'tfledger.yaml': "retry: [{ match: '*', on: create, backoff: 1ms }]",
    });
    await initWithEchoProvider(workspace);
    const { output } = await ledger.cliIn(workspace).attempt(APPLY);
    expect(output.match(/create failed; .*/g)).toEqual([
      expect.stringContaining('because it returned an object'),
    ]);
    expect((await workspace.state()).resources[0].instances).toMatchObject([{ status: 'tainted' }]);
  });

  it('ends the wait for the next attempt when it is stopped', async () => {
    const stack = await start('retry: [{ match: busy, backoff: 1h, timeout: 2h }]');
    stack.api.fail({ method: 'POST' }, 409, 'busy');
    const apply = stack.cli.spawn(APPLY);
    await apply.waitForOutput(/attempt 2 of 5 follows/);
    await apply.kill('SIGINT');

    expect((await apply.finished).output).toContain('busy');
    expect(stack.api.requestsOf('POST')).toHaveLength(1);
  });

  it('sends no further attempt once the run has been recovered', async () => {
    const stack = await start('retry: [{ match: busy, backoff: 1s, attempts: 1000, max_backoff: 1s }]');
    stack.api.fail({ method: 'POST' }, 409, 'busy');
    const apply = stack.cli.spawn(APPLY);
    await apply.waitForOutput(/attempt 2 of 1000 follows/);
    await stack.cli.run(['recover', '--yes', '--force']);
    stack.api.heal();

    expect((await apply.finished).code).toBe(1);
    expect(await stack.calls('create')).toMatchObject([{ status: 'failed' }]);
    expect(stack.api.objects.size).toBe(0);
  });

  it('refuses a bad file before the engine starts', async () => {
    const stack = await start('retry:\n  - match: a\n    on: [craete]');
    const { code, output } = await stack.cli.attempt(APPLY);
    expect(code).toBe(1);
    expect(unwrapped(output)).toBe(
      "Error: tfledger.yaml:3: 'craete' is not an operation. Did you mean create? ",
    );
  });
});
