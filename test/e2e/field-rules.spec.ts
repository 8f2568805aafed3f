import { describeEachEngine, Ledger } from '../support/index.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];
/** Three plans see every order that the API gives. */
const PLANS = process.env.TFLEDGER_TEST_FULL ? 20 : 3;
const MASK = '*****FILTERED*****';
const SECRET = 'CANARY-<first>';
const RULES = `resources:
  - type: restapi_object
    write_only:
      - { path: data.token, placeholder: "${MASK}" }
      - data.ssh_key
    unordered: [data.zones]
`;
const thing = (token = `token = sensitive("${SECRET}"),`, settings = '') =>
  restObject('a', `${token} ssh_key = "key", zones = ["x", "y", "y", "z"]`, settings);

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('write_only and unordered', (engine) => {
  async function applied(): Promise<RuledStack> {
    const stack = await RuledStack.start(ledger, engine, thing(), RULES);
    stack.api.mask('token');
    stack.api.shuffle('zones');
    stack.api.onRead(({ ssh_key, ...rest }) => rest);
    await stack.cli.run(APPLY);
    return stack;
  }

  it(`show no change in ${PLANS} plans, where there is one without them, and still show real drift`, async () => {
    const stack = await applied();
    for (let plan = 0; plan < PLANS; plan++) expect(await stack.planCode()).toBe(0);

    const [{ rules }] = await stack.calls('read');
    expect(rules.map(({ rule, path }: any) => `${rule} ${path}`).sort()).toEqual([
      'unordered data.zones',
      'write_only data.ssh_key',
      'write_only data.token',
    ]);
    expect(rules[0].original).toBeDefined();
    expect(JSON.stringify(await stack.calls('read'))).not.toContain('CANARY');

    const untapped = await stack.cli.attempt(['plan', '-detailed-exitcode', '--no-tap']);
    expect(untapped).toMatchObject({ code: 2, stderr: expect.stringContaining('none of them applies') });
    stack.api.objects.get('a')!.zones = ['x', 'y', 'z'];
    expect(await stack.planCode()).toBe(2);
    stack.api.objects.get('a')!.zones = ['x', 'y', 'y', 'z'];
    stack.workspace.write({ 'tfledger.yaml': '' });
    expect(await stack.planCode()).toBe(2);
  });

  it('still write a changed value and a removed one', async () => {
    const stack = await applied();
    stack.workspace.write({ 'main.tf': thing('token = "second",') });
    await stack.cli.run(APPLY);
    expect(stack.api.objects.get('a')!.token).toBe('second');

    stack.workspace.write({ 'main.tf': thing('') });
    stack.api.onRead((object) => ({ ...object, token: MASK }));
    await stack.cli.run(APPLY);
    expect(stack.api.objects.get('a')).not.toHaveProperty('token');
    expect(await stack.planCode()).toBe(0);
  });

  it('take the value from history once the state holds the placeholder, and never send that back', async () => {
    const stack = await applied();
    stack.api.heal();
    stack.api.mask('token');
    await stack.workspace.apply('-refresh-only');
    expect((await stack.stored('a')).attributes.data).toContain(MASK);
    expect(await stack.planCode()).toBe(0);

    const unrelated = 'update_method = "PATCH"\n lifecycle { ignore_changes = [data] }';
    stack.workspace.write({ 'main.tf': thing(undefined, unrelated) });
    await stack.cli.run([...APPLY, '-refresh=false']);
    expect(stack.api.requestsOf('PATCH').map(({ body }) => body!.token)).toEqual([SECRET]);
    expect(JSON.parse((await stack.stored('a')).attributes.data).token).toBe(SECRET);
  });

  it('refuse to write a placeholder for which no value is known', async () => {
    const stack = await RuledStack.start(ledger, engine, thing(`token = "${MASK}",`), RULES);
    const { code, stderr } = await stack.cli.attempt(APPLY);
    expect(code).toBe(1);
    expect(stderr).toContain('would write the placeholder to data.token of restapi_object.a');
    expect(stack.api.requests).toEqual([]);
  });
});
