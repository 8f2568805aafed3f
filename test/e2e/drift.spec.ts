import { rmSync } from 'node:fs';
import { LedgerClient } from '#client';
import { describeEachEngine, Ledger } from '../support/index.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];
const MASK = '*****FILTERED*****';
const KEEP_OUTSIDE_CHANGES = 'lifecycle { ignore_changes = [data] }';
const FILE = 'resource "local_file" "c" {\n filename = "c.txt"\n content = "c"\n}\n';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

async function check(
  stack: RuledStack,
  ...flags: string[]
): Promise<{ code: number | null; findings: any[] }> {
  const { code, stdout, stderr } = await stack.cli.attempt(['drift', 'check', '--json', ...flags]);
  if (code === 1) throw new Error(stderr);
  return { code, findings: JSON.parse(stdout) };
}

describeEachEngine('drift', (engine) => {
  it('is found once with its window, and ends as reverted or absorbed', async () => {
    const resources =
      restObject('a', 'port = 443') + restObject('b', 'port = 443', KEEP_OUTSIDE_CHANGES) + FILE;
    const stack = await RuledStack.start(ledger, engine, resources, '');
    const { api, cli } = stack;
    await cli.run(APPLY);
    const beforeClean = new Date().toISOString();
    expect(await check(stack)).toEqual({ code: 0, findings: [] });

    const changedAt = new Date().toISOString();
    api.objects.get('a')!.port = 22;
    api.objects.get('b')!.port = 3389;
    const { code, findings } = await check(stack);
    expect(code).toBe(2);
    expect(findings).toMatchObject([
      { address: 'restapi_object.a', kind: 'changed' },
      { address: 'restapi_object.b' },
    ]);
    const [, { attributes, lastClean, firstSeen }] = findings;
    expect(attributes).toContainEqual({ path: 'data.port', before: 443, after: 3389, kind: 'ignored' });
    expect([beforeClean, lastClean, changedAt, firstSeen]).toEqual(
      [beforeClean, lastClean, changedAt, firstSeen].sort(),
    );
    expect(await cli.json(['versions'])).toHaveLength(1);

    // Neither of these looks at b, so they say nothing about it, even while it is back as it was.
    api.objects.get('b')!.port = 443;
    await cli.run(['plan', '-refresh=false']);
    expect((await check(stack, '-target=restapi_object.a')).findings).toMatchObject([{ id: 1 }]);
    expect(await cli.json(['drift'])).toMatchObject([{ id: 1 }, { id: 2, firstSeen }]);

    await expect(check(stack, '-target=restapi_object.typo')).rejects.toThrow('looked at no object');

    api.objects.get('b')!.port = 3389;
    await cli.run(APPLY);
    const ended = await cli.json(['drift', '--all']);
    expect(ended.map((finding: any) => [finding.id, finding.ended.how])).toEqual([
      [1, 'reverted'],
      [2, 'absorbed'],
    ]);
    expect((await cli.json(['blame', 'restapi_object.b', 'data.port'])).at(-1)).toEqual({
      ...{
        version: 2,
        address: 'restapi_object.b',
        action: 'updated',
        path: 'data.port',
        before: 443,
        after: 3389,
      },
      ...{
        actor: '(outside change)',
        time: firstSeen,
        outside: { finding: 2, since: lastClean, until: firstSeen },
      },
    });

    rmSync(stack.workspace.path('c.txt'));
    expect(await check(stack)).toMatchObject({ code: 2, findings: [{ id: 3, kind: 'deleted' }] });
    const all = await cli.json(['drift', '--all']);
    await cli.run(['rebuild']);
    expect(await cli.json(['drift', '--all'])).toEqual(all);

    const types: string[] = [];
    for await (const { type } of new LedgerClient({ url: ledger.url, token: ledger.token }).drift.follow(
      stack.state,
    )) {
      if (type !== 'DriftChecked' && types.push(type) === 4) break;
    }
    expect(types).toEqual(['DriftDetected', 'DriftAbsorbed', 'DriftResolved', 'DriftDetected']);
  });

  it('stays open through an apply that read nothing', async () => {
    const stack = await RuledStack.start(ledger, engine, restObject('a', 'port = 443, size = 1'), '');
    await stack.cli.run(APPLY);
    stack.api.objects.get('a')!.port = 22;
    expect((await check(stack)).code).toBe(2);
    stack.workspace.write({ 'main.tf': restObject('a', 'port = 443, size = 2') });
    await stack.cli.run([...APPLY, '-refresh=false', '--no-read-back']);
    expect(await ledger.api(`/states/${encodeURIComponent(stack.state)}/drift`)).toMatchObject({
      items: [{ id: 1 }],
    });
  });

  it('labels a mask and a shuffle without failing, and names the rules that cure their perpetual diff', async () => {
    const stack = await RuledStack.start(
      ledger,
      engine,
      restObject('a', 'token = "CANARY-token", zones = ["x", "y", "z"]'),
      '',
    );
    const { api, cli, workspace } = stack;
    await cli.run(APPLY);
    api.mask('token');
    api.onRead((object) => ({ ...object, zones: ['z', 'x', 'y'] }));

    const { code, findings } = await check(stack);
    expect({ code, findings }).toMatchObject({
      code: 0,
      findings: [{ kind: 'placeholder', real: false, perpetual: false }],
    });
    expect(findings[0].attributes).toContainEqual(
      expect.objectContaining({ path: 'data.zones', kind: 'order-only' }),
    );
    expect(JSON.stringify(findings)).not.toContain('CANARY');

    await cli.run(APPLY);
    expect(await stack.planCode()).toBe(2);
    const [{ perpetual, cure }] = await cli.json(['drift']);
    expect({ perpetual, cure }).toEqual({ perpetual: true, cure: expect.stringContaining(MASK) });
    expect((await cli.run(['drift'])).stdout).toContain('undetectable');

    workspace.write({ 'tfledger.yaml': cure });
    await cli.run(APPLY);
    expect(await stack.planCode()).toBe(0);
  });

  if (engine === 'tofu') return;

  it('keeps the keys of a sensitive value out of a cure', async () => {
    const thing = restObject('a', 'CANARY_key = sensitive("CANARY-value")');
    const { api, cli } = await RuledStack.start(ledger, engine, thing, '');
    api.mask('CANARY_key');
    for (const command of [APPLY, APPLY, ['plan']]) await cli.run(command);
    const findings = await cli.json(['drift']);
    expect(findings[0].cure).toMatch(/write_only: .*data.*\(sensitive\)[^]*# Replace/);
    expect(findings[0].cure).not.toContain('CANARY');
  });
});
