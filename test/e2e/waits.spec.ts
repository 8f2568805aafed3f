import { callsOf, runsOf } from '../support/recorded-runs.js';
import { describeEachEngine, Ledger, waitFor } from '../support/index.js';
import { restObject, RuledStack, unwrapped } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];
const READ_BACK = 1;
const QUIET = 'ignore_server_additions = true';
const SERVER = restObject('server', 'n = 1', QUIET);
const rules = (fields: string, timeout = '5m', target = 'restapi_object.server') => `resources:
  - target: ${target}
    wait_for: { timeout: ${timeout}, interval: 20ms, fields: { ${fields} } }
`;
const READY = `'api_data["status"]': ^ready$`;

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('wait_for', (engine) => {
  const start = (resources: string, text: string) => RuledStack.start(ledger, engine, resources, text);

  it('holds dependants back until the fields match, after a create and after an update', async () => {
    const dependant = restObject('client', 'saw = restapi_object.server.api_data["status"]');
    const stack = await start(SERVER + dependant, rules(`${READY}, api_response.id: '*'`));
    let reads = 0;
    stack.api.onRead((object) =>
      object.id === 'server' ? { ...object, status: ++reads < 4 ? 'starting' : 'ready' } : object,
    );
    stack.api.fail({ method: 'GET', times: 1 }, 429);
    await stack.cli.run(APPLY);

    // The last two are the read-back.
    expect(stack.api.requests.map(({ method }) => method).join()).toBe(
      'POST,GET,GET,GET,GET,GET,POST,GET,GET',
    );
    expect(stack.api.objects.get('client')!.saw).toBe('ready');
    expect((await stack.calls('create'))[0].wait).toMatchObject({ polls: 4, timedOut: false });

    reads = 0;
    stack.workspace.write({ 'main.tf': SERVER.replace('n = 1', 'n = 2') });
    await stack.cli.run(APPLY);
    expect(reads).toBe(4 + READ_BACK);
  });

  it('times out with the field and its last value, unless that is secret, and keeps the object', async () => {
    const server = restObject('server', 'note = sensitive("CANARY-wait")', QUIET);
    const stack = await start(server, rules(`${READY}, api_data.note: never`, '300ms'));
    stack.api.onRead((object) => ({ ...object, status: 'starting' }));
    const { code, output } = await stack.cli.attempt(APPLY);

    expect(code).toBe(1);
    expect(unwrapped(output)).toContain('Timed out waiting for restapi_object.server');
    expect(unwrapped(output)).toContain(
      `api_data["status"] does not match '^ready$' (tfledger.yaml:3): the last value seen was "starting".`,
    );
    expect(unwrapped(output)).toContain('the last value seen was (sensitive value)');
    expect(output).not.toContain('CANARY');
    expect(await stack.stored('server')).toMatchObject({ status: 'tainted', attributes: { id: 'server' } });
  });

  it('keeps the object when a read fails or the run is stopped', async () => {
    const stack = await start(
      SERVER + restObject('broken', 'n = 1'),
      rules(READY, '1h', '[restapi_object.server, restapi_object.broken]'),
    );
    stack.api.fail({ where: ({ path }) => path.endsWith('/broken') }, 403, 'forbidden');
    const apply = stack.cli.spawn(APPLY);
    await waitFor('a poll', () => stack.api.requests.some(({ path }) => path.endsWith('/server')));
    // The engine prints no line for a failed create until it ends.
    await waitFor('the failed call', async () => {
      const [run] = await runsOf(ledger, stack.state);
      return run && (await callsOf(ledger, run, 'create')).some(({ status }) => status === 'failed');
    });
    await apply.kill('SIGINT');

    const output = unwrapped((await apply.finished).output);
    expect(output).toContain('Could not read restapi_object.broken while waiting');
    expect(output).toContain('Stopped waiting for restapi_object.server');
    for (const name of ['server', 'broken']) expect((await stack.stored(name)).attributes.id).toBe(name);
  });

  it('has made the result durable when the wait begins', async () => {
    const stack = await start(SERVER, rules(READY));
    const { reached } = stack.api.hold({ method: 'GET' });
    const apply = stack.cli.spawn(APPLY);
    await reached;
    await apply.kill('SIGKILL');
    await stack.cli.run(['recover', '--yes', '--force']);
    expect((await stack.stored('server')).attributes.id).toBe('server');
  });

  it('is refused before anything is changed', async () => {
    const stack = await start(SERVER, '');
    for (const [text, message] of [
      [rules('force_new.0.name: a'), /tfledger.yaml:3: .*Write force_new\[0\].name/],
      [rules('api_dta.status: a'), /tfledger.yaml:3: .*Did you mean api_data/],
      [rules(READY, '5m', 'restapi_object.sever'), /tfledger.yaml:2: .*Did you mean restapi_object.server/],
    ] as const) {
      stack.workspace.write({ 'tfledger.yaml': text });
      const { code, stderr } = await stack.cli.attempt(APPLY);
      expect([code, unwrapped(stderr)]).toEqual([1, expect.stringMatching(message)]);
    }
    expect(stack.api.requests).toEqual([]);
  });
});
