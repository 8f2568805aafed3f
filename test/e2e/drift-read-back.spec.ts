// What an apply did itself, what it put back, and what it only took into state. The API's objects are the truth.
import { rmSync } from 'node:fs';
import { describeEachEngine, describeWithTools, Ledger } from '../support/index.js';
import { restObject, RuledStack, unwrapped } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];
const GROUP = restObject('group', 'ports = []');
const FILE = 'resource "local_file" "gone" {\n filename = "gone.txt"\n content = "a"\n}\n';
/** Like a security group's rule, it changes the object that it depends on. */
const rule = (name: string) => restObject(name, 'group = restapi_object.group.id');

let ledger: Ledger;
beforeAll(async () => void (ledger = await Ledger.start()));

async function realDrift({ cli }: RuledStack, ...flags: string[]): Promise<any[]> {
  const { code, stdout, stderr } = await cli.attempt(['drift', 'check', '--json', ...flags]);
  if (code === 1) throw new Error(stderr);
  const real = JSON.parse(stdout).filter((finding: any) => finding.real);
  expect(code).toBe(real.length > 0 ? 2 : 0);
  return real;
}

async function withGroup(engine: 'terraform' | 'tofu'): Promise<RuledStack> {
  const stack = await RuledStack.start(ledger, engine, GROUP + rule('https'), '');
  stack.api.script({ method: 'POST', where: ({ body }) => body?.group }, async ({ body }, carryOut) => {
    stack.api.objects.get('group')!.ports.push(body!.id);
    return carryOut();
  });
  return stack;
}

const changesOf = ({ attributes }: any) =>
  attributes.filter(({ kind }: any) => kind === 'changed').map(({ before, after }: any) => [before, after]);

describeEachEngine('an apply that is read back', (engine) => {
  it('is credited with its side effects, and with nothing that was done while its plan waited', async () => {
    const stack = await withGroup(engine);
    const { api, cli, workspace } = stack;
    await cli.run(APPLY);
    expect(await realDrift(stack)).toEqual([]);
    expect(await cli.json(['versions'])).toHaveLength(1);

    await cli.run([...APPLY, '-refresh-only']);
    const [first] = await cli
      .json(['versions'])
      .then((versions) => versions.filter(({ version }: any) => version === 1));
    expect((await cli.json(['blame', 'restapi_object.group', 'data.ports'])).at(-1)).toMatchObject({
      version: 2,
      sideEffectOf: 1,
      runId: first.runId,
    });

    workspace.write({ 'main.tf': restObject('group', 'ports = ["https"]') + rule('https') + rule('dns') });
    await cli.run(['plan', '-out=saved']);
    api.objects.get('group')!.ports.push('ssh');
    await cli.run(['apply', 'saved']);
    expect(api.objects.get('group')!.ports).toEqual(['https', 'ssh', 'dns']);
    expect((await realDrift(stack)).map(changesOf)).toEqual([[[undefined, 'ssh']]]);
  });
});

describeWithTools(['terraform'], 'drift', () => {
  const start = (resources: string, rules = '') => RuledStack.start(ledger, 'terraform', resources, rules);
  const endings = async ({ cli }: RuledStack) =>
    (await cli.json(['drift', '--all']))
      .filter(({ real }: any) => real)
      .map(({ address, ended }: any) => [address, ended?.how]);

  it('may be the side effect of an apply that was not read back, and says so', async () => {
    const stack = await withGroup('terraform');
    await stack.cli.run([...APPLY, '--no-read-back']);
    expect(stack.api.requestsOf('GET')).toEqual([]);
    expect(await realDrift(stack)).toMatchObject([{ address: 'restapi_object.group', maybeSideEffectOf: 1 }]);
    expect((await stack.cli.run(['drift'])).stdout).toContain('may be a side effect');
  });

  it('stays open in state until it is put back, configured or accepted', async () => {
    const names = ['back', 'configured', 'accepted'];
    const objects = (port: number) =>
      FILE + names.map((name) => restObject(name, `port = ${name === 'configured' ? port : 443}`)).join('');
    const stack = await start(objects(443));
    const { api, cli, workspace } = stack;
    await cli.run(APPLY);
    for (const name of names) api.objects.get(name)!.port = 22;
    rmSync(workspace.path('gone.txt'));

    const { stderr } = await cli.run([...APPLY, '-refresh-only']);
    expect(unwrapped(stderr)).toMatch(
      /takes outside changes into state.*local_file.gone: it is gone.*restapi_object.back: data/,
    );
    expect(await realDrift(stack)).toMatchObject(Array(4).fill({ absorbedIn: 2 }));
    expect(await cli.json(['drift', '--scope', `${stack.state}*`])).toMatchObject(
      Array(4).fill({ state: stack.state }),
    );
    expect(await cli.json(['drift', '--scope', 'elsewhere/*'])).toEqual([]);
    expect((await cli.json(['runs']))[0].effects.text).toBe('4 real findings');

    api.objects.get('back')!.port = 443;
    await cli.run(['drift', 'accept', 'restapi_object.accepted', '--reason', 'For the audit.']);
    workspace.write({ 'main.tf': objects(22) });
    await cli.run(['plan']);
    expect((await realDrift(stack)).map(({ address }) => address)).toEqual(['local_file.gone']);
    await cli.run(APPLY);
    await cli.run(['rebuild']);
    expect(await realDrift(stack)).toEqual([]);
    expect(Object.fromEntries(await endings(stack))).toEqual({
      'restapi_object.back': 'reverted',
      'restapi_object.configured': 'absorbed',
      'restapi_object.accepted': 'accepted',
      'local_file.gone': 'reverted',
    });
    expect((await cli.run(['drift', '--all'])).stdout).toContain('Accepted by admin: For the audit.');
  });

  it('outlasts an older saved plan, a second change under a plain refresh, and state rm', async () => {
    const other = (n: number) => restObject('a', 'port = 443') + restObject('other', `n = ${n}`);
    const stack = await start(other(1));
    const { api, cli, workspace } = stack;
    const open = async () => (await cli.json(['drift'])).filter(({ real }: any) => real).map(changesOf);
    await cli.run(APPLY);
    workspace.write({ 'main.tf': other(2) });
    await cli.run(['plan', '-out=saved']);
    api.objects.get('a')!.port = 22;
    await realDrift(stack);
    await cli.run(['apply', 'saved']);
    expect(await open()).toEqual([[[443, 22]]]);

    api.objects.get('a')!.port = 23;
    await workspace.apply('-refresh-only');
    expect((await realDrift(stack)).map(changesOf)).toEqual([[[443, 23]]]);

    await workspace.run(['state', 'rm', 'restapi_object.a']);
    expect(await open()).toEqual([[[443, 23]]]);
  });

  it('ends at the next check when a plain apply made the configuration take the value', async () => {
    const stack = await start(restObject('a', 'port = 443'));
    await stack.cli.run(APPLY);
    stack.api.objects.get('a')!.port = 22;
    await realDrift(stack);
    stack.workspace.write({ 'main.tf': restObject('a', 'port = 22') });
    await stack.workspace.apply();
    expect(await realDrift(stack)).toEqual([]);
    expect(await endings(stack)).toEqual([['restapi_object.a', 'absorbed']]);
  });

  it('is expected once it is accepted, until the object changes again', async () => {
    const stack = await start(restObject('a', 'port = 443'));
    await stack.cli.run(APPLY);
    stack.api.objects.get('a')!.port = 22;
    await realDrift(stack);
    await stack.cli.run(['drift', 'accept', 'restapi_object.a', '--reason', 'Agreed.']);
    expect(await realDrift(stack)).toEqual([]);
    stack.api.objects.get('a')!.port = 23;
    expect((await realDrift(stack)).map(changesOf)).toEqual([[[22, 23]]]);
  });

  it('is judged by each call of an apply that partly fails, and is not perpetual for being done again', async () => {
    const stack = await start(restObject('mended', 'port = 443') + restObject('refused', 'port = 443'));
    const { api, cli } = stack;
    await cli.run(APPLY);
    for (const object of api.objects.values()) object.port = 22;
    api.fail({ method: 'PUT', where: ({ path }) => path.endsWith('/refused') }, 403);
    expect((await cli.attempt(APPLY)).code).toBe(1);
    expect([...api.objects].map(([name, { port }]) => [name, port]).sort()).toEqual([
      ['mended', 443],
      ['refused', 22],
    ]);
    expect(await endings(stack)).toEqual([
      ['restapi_object.mended', 'reverted'],
      ['restapi_object.refused', undefined],
    ]);

    api.objects.get('mended')!.port = 22;
    await cli.run(['plan']);
    expect(await cli.json(['drift'])).toMatchObject([
      { real: true, perpetual: false },
      { real: true, perpetual: false },
    ]);
  });

  it('is not what the API makes of a value, though a plan then has a perpetual diff', async () => {
    const stack = await start(restObject('a', 'name = "Mixed"'));
    stack.api.onRead((object) => ({ ...object, name: object.name.toLowerCase() }));
    await stack.cli.run(APPLY);
    expect(await realDrift(stack)).toEqual([]);
    expect(await stack.planCode()).toBe(2);
    expect(await stack.cli.json(['drift'])).toMatchObject([
      { real: false, perpetual: true, cure: expect.stringContaining('ignore_changes') },
    ]);
  });

  it('is harmless in what is computed, ignored or named by a rule', async () => {
    const objects =
      restObject('ignored', 'port = 443', 'lifecycle { ignore_changes = [data] }') +
      restObject('ruled', 'port = 443, size = 1');
    const stack = await start(
      objects,
      'resources:\n  - target: restapi_object.ruled\n    ignore_drift: [data.size]\n',
    );
    await stack.cli.run(APPLY);
    stack.api.objects.get('ignored')!.port = 22;
    stack.api.objects.get('ruled')!.size = 2;
    expect(await realDrift(stack)).toEqual([]);
    const findings = await stack.cli.json(['drift']);
    expect(findings).toMatchObject([{ kind: 'ignored' }, { kind: 'ignored' }]);
    expect(findings[1].attributes).toContainEqual(
      expect.objectContaining({ path: 'api_response.size', kind: 'computed' }),
    );

    stack.api.objects.get('ruled')!.port = 22;
    expect((await realDrift(stack)).map(changesOf)).toEqual([[[443, 22]]]);
  });
});

describeWithTools(['tofu'], 'a drift check with an ephemeral resource', () => {
  it('answers, although OpenTofu cannot make its refresh-only plan', async () => {
    const ephemeral = 'ephemeral "random_password" "a" { length = 12 }\n';
    const stack = await RuledStack.start(ledger, 'tofu', restObject('a', 'port = 443') + ephemeral, '');
    await stack.cli.run(APPLY);
    expect((await stack.workspace.attempt(['plan', '-refresh-only'])).code).toBe(1);
    stack.api.objects.get('a')!.port = 22;
    expect(await realDrift(stack)).toMatchObject([{ address: 'restapi_object.a' }]);
  });
});
