import { text } from 'node:stream/consumers';
import { describeEachEngine, Ledger, Program, serveOnLoopback, waitFor } from '../support/index.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const APPLY = ['apply', '-auto-approve'];
const SSH = `SELECT address, attributes ->> '$.data' ->> '$.port' AS port FROM resources
  WHERE type = 'restapi_object' AND port IN (22, 3389)`;
const COMPUTED = 'resource "terraform_data" "port" {\n  input = 22\n}\n';

async function commit({ workspace }: RuledStack, resources: string): Promise<string> {
  workspace.write({ 'main.tf': resources, '.gitignore': '.terraform*\n*.plan\n' });
  const git = new Program(['git', '-c', 'user.name=a', '-c', 'user.email=a@example.com'], {
    cwd: workspace.dir,
  });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Change'],
  ])
    await git.run(args);
  return (await git.run(['rev-parse', 'HEAD'])).stdout.trim();
}

describeEachEngine('checks', (engine) => {
  it('report, announce and then block a violation, and say what a plan does not know', async () => {
    const ledger = await Ledger.start();
    const messages: any[] = [];
    const receiver = await serveOnLoopback((request, response) => {
      void text(request).then((body) => response.end(String(messages.push(JSON.parse(body)))));
    });
    await ledger.api('/webhooks', { body: { name: 'a', url: receiver.url, topics: ['violation.started'] } });
    const stack = await RuledStack.start(ledger, engine, '', '');
    const { api, cli } = stack;
    await cli.run(['check', 'add', 'ssh', SSH]);

    const old = restObject('a', 'port = 22');
    const opening = await commit(stack, old);
    expect((await cli.run(APPLY)).stderr).toContain(
      'Check ssh: this plan adds violations:\ntfledger:   ! restapi_object.a port=22',
    );
    await waitFor('the announcement', () => messages.length > 0);
    expect(messages).toMatchObject([
      {
        type: 'violation.started',
        data: { state: stack.state, details: { check: 'ssh', objects: [{ address: 'restapi_object.a' }] } },
      },
    ]);

    await cli.run(['check', 'set', 'ssh', '--blocking']);
    await commit(stack, old + restObject('b', 'port = 3389'));
    expect((await cli.run(['plan', '-out=b.plan'])).stderr).toContain('will be refused, because of ssh');
    for (const args of [APPLY, ['apply', 'b.plan']]) {
      const { code, stderr } = await cli.attempt(args);
      expect([code, stderr]).toEqual([1, expect.stringContaining('because of the blocking check ssh')]);
    }
    expect([...api.objects.keys()]).toEqual(['a']);

    await commit(stack, old + COMPUTED + restObject('c', 'port = terraform_data.port.output'));
    const { stderr } = await cli.run(APPLY);
    expect(stderr).toContain('unknown until apply');
    expect(stderr).toContain('? restapi_object.c: data');
    expect(await cli.json(['checks'])).toMatchObject([
      { address: 'restapi_object.a', since: { version: 1, actor: 'admin', commit: opening } },
      { address: 'restapi_object.c' },
    ]);
    expect((await cli.attempt(['checks', '--detailed-exitcode'])).code).toBe(2);
  });

  it('do not exit as passed over a value that is hidden from them', async () => {
    const secret = 'resource "terraform_data" "a" {\n  input = sensitive("Zq81-long-value")\n}\n';
    const { cli } = await RuledStack.start(await Ledger.start(), engine, secret, '');
    const sql = "SELECT address FROM resources WHERE attributes ->> '$.input' LIKE 'Zq%'";
    await cli.run(['check', 'add', 'input', sql]);
    await cli.run(APPLY);
    const [{ id }] = await cli.json(['runs']);
    for (const more of [[], ['--run', id]])
      expect((await cli.attempt(['checks', '--detailed-exitcode', ...more])).code).toBe(1);
  });

  it("see the installed version of a registry's module", async () => {
    // The module is already installed, so its registry is never asked.
    const source = `${new URL((await serveOnLoopback((_request, response) => response.end())).url).host}/acme/net/aws`;
    const call = `module "net" {\n  source = "${source}"\n  version = "~> 5.0"\n}\n`;
    const { cli, workspace } = await RuledStack.start(await Ledger.start(), engine, call, '');
    const installed = { Key: 'net', Source: source, Version: '5.8.1', Dir: '.terraform/modules/net' };
    workspace.write({
      '.terraform/modules/net/main.tf': COMPUTED,
      '.terraform/modules/modules.json': JSON.stringify({
        Modules: [{ Key: '', Source: '', Dir: '.' }, installed],
      }),
    });
    await cli.run(['check', 'add', 'old', "SELECT address, version FROM modules WHERE version LIKE '5.%'"]);
    expect((await cli.run(APPLY)).stderr).toContain('! module.net version="5.8.1"');
    expect(await cli.json(['query', 'SELECT * FROM modules'])).toMatchObject([
      { address: 'module.net', source, version: '5.8.1', versionConstraint: '~> 5.0' },
    ]);
    expect(await cli.json(['checks'])).toMatchObject([{ address: 'module.net', since: { version: 1 } }]);
  });

  it('do not blame the apply that puts drift back, and block the same change after it', async () => {
    const stack = await RuledStack.start(await Ledger.start(), engine, restObject('a', 'port = 443'), '');
    const { api, cli, workspace } = stack;
    const sql = `SELECT address FROM resources r LEFT JOIN drift USING (state, address)
      WHERE coalesce(actual, r.attributes) ->> '$.data' ->> '$.port' = 22`;
    await cli.run(['check', 'add', 'ssh', sql, '--blocking']);
    await cli.run(APPLY);
    api.objects.get('a')!.port = 22;
    await cli.run(APPLY);
    expect([api.objects.get('a')!.port, await cli.json(['checks', '--all'])]).toEqual([443, []]);
    workspace.write({ 'main.tf': restObject('a', 'port = 22') });
    expect((await cli.attempt(APPLY)).stderr).toContain('because of the blocking check ssh');
  });

  it('see drift before the state does, and do not blame it on the apply that takes it in', async () => {
    const ledger = await Ledger.start();
    const kept = restObject('a', 'port = 443', 'lifecycle { ignore_changes = [data] }');
    const stack = await RuledStack.start(
      ledger,
      engine,
      `${kept}module "inner" {\n  source = "./inner"\n}\n`,
      '',
    );
    const { api, cli, workspace } = stack;
    workspace.write({ 'inner/main.tf': COMPUTED });
    await cli.run(['check', 'add', 'ssh', SSH]);
    await cli.run(APPLY);
    const locked = /version\s+= "(.*)"/.exec(workspace.read('.terraform.lock.hcl'))?.[1];
    expect(
      await cli.json(['query', 'SELECT version FROM providers UNION ALL SELECT source FROM modules']),
    ).toEqual([{ version: locked }, { version: './inner' }]);

    api.objects.get('a')!.port = 22;
    const beforeCheck = new Date().toISOString();
    await cli.attempt(['drift', 'check']);
    const seen = `SELECT coalesce(actual, r.attributes) ->> '$.data' ->> '$.port' AS port
      FROM resources r LEFT JOIN drift USING (state, address) WHERE r.type = 'restapi_object'`;
    expect(await cli.json(['query', seen])).toEqual([{ port: 22 }]);
    expect(await cli.json(['query', seen, '--at', beforeCheck])).toEqual([{ port: 443 }]);

    await cli.run(APPLY);
    expect(await cli.json(['checks'])).toMatchObject([{ since: { actor: '(outside change)' } }]);
    const changed = "SELECT actor FROM changes WHERE action = 'updated' AND path = 'data.port'";
    expect(await cli.json(['query', changed])).toEqual([{ actor: '(outside change)' }]);
  });
});
