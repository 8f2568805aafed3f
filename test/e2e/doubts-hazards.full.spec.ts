import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { stackInDoubt, thing } from '../support/doubts-stack.js';
import { describeEachEngine, Ledger, restapiRequirement } from '../support/index.js';
import { killEverything } from '../support/kills.js';
import { runsOf } from '../support/recorded-runs.js';
import { waitFor } from '../support/wait.js';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a create in doubt', (engine) => {
  it('is adopted without costing the objects that a resource and a module were to move', async () => {
    const counted = (name: string, id: string, count: number) =>
      thing(name, `{ id = "${engine}-${id}\${count.index}" }`, `count = ${count}`);
    const calling = (name: string) => `\nmodule "${name}" { source = "./child" }\n`;
    const moved = (from: string, to: string) => `moved {\n from = ${from}\n to = ${to}\n}\n`;
    const child = (count: number) => ({ 'child/main.tf': restapiRequirement() + counted('c', 'm', count) });
    const { api, cli, workspace, killAt } = await stackInDoubt(
      ledger,
      engine,
      'moved',
      counted('a', 'r', 1) + calling('x'),
    );
    workspace.write(child(1));
    await cli.run(['apply', '--yes']);
    workspace.write({
      ...child(2),
      'main.tf':
        counted('b', 'r', 2) +
        calling('y') +
        moved('restapi_object.a', 'restapi_object.b') +
        moved('module.x', 'module.y'),
    });
    await killAt([[api, 2]]);
    await cli.run(['doubts', 'adopt', '--yes']);
    await cli.run(['apply', '--yes']);
    expect(api.requests.filter(({ method }) => method === 'DELETE')).toEqual([]);
    expect([...api.objects.keys()].sort()).toEqual(['m0', 'm1', 'r0', 'r1'].map((id) => `${engine}-${id}`));
  });

  it('stops the applies that were waiting at the prompt and for the lock when it was raised', async () => {
    const { api, cli } = await stackInDoubt(ledger, engine, 'waiting', thing('db', '{ size = 1 }'));
    const atPrompt = async (...flags: string[]) => {
      const apply = cli.spawn(['apply', '-no-color', ...flags], { input: null });
      await waitFor('the prompt', () => apply.output.includes('Enter a value'));
      return apply;
    };
    const [asked, queued, killed] = [await atPrompt(), await atPrompt('-lock-timeout=10m'), await atPrompt()];
    const hold = api.hold({ method: 'POST', afterEffect: true });
    killed.child.stdin!.end('yes\n');
    await hold.reached;
    queued.child.stdin!.end('yes\n');
    await waitFor('the wait for the lock', () =>
      queued.output.includes('Acquiring state lock', queued.output.indexOf('Enter a value')),
    );
    killEverything(killed);
    api.heal();
    await cli.run(['recover', '--yes', '--force']);
    asked.child.stdin!.end('yes\n');
    expect(await asked.finished).toMatchObject({
      code: 1,
      output: expect.stringContaining('raised after the plan'),
    });
    expect(await queued.finished).toMatchObject({
      code: 1,
      output: expect.stringMatching(/raised[\s│]+doubts/),
    });
    expect(api.objects.size).toBe(1);
  });
});

it('shows a run, and asks before it resumes a create in doubt, where the server keeps no reports', async () => {
  const { api, cli, state, killAt } = await stackInDoubt(
    ledger,
    'terraform',
    'older',
    thing('db', '{ size = 1 }'),
  );
  await killAt([[api, 1]]);
  const [{ id }] = await runsOf(ledger, state);
  // It stands in for a release without these routes.
  const older = createServer((incoming, answer) => {
    const { url = '', method, headers } = incoming;
    if (/\/(recoveries|doubts)\b/.test(url)) {
      answer.writeHead(404, { 'content-type': 'application/problem+json' });
      return answer.end(
        JSON.stringify({ status: 404, code: 'unknown_route', detail: 'There is no such route.' }),
      );
    }
    return incoming.pipe(
      request(ledger.url + url, { method, headers }, (reply) =>
        reply.pipe(answer.writeHead(reply.statusCode!, reply.headers)),
      ),
    );
  });
  await once(older.listen(0, '127.0.0.1').unref(), 'listening');
  const env = { TFLEDGER_URL: `http://127.0.0.1:${(older.address() as AddressInfo).port}` };

  expect((await cli.run(['recover', id], { env })).stdout).toBe('Nothing to recover.\n');
  expect((await cli.run(['run', id], { env })).stdout).toContain('restapi_object.db');
  const resumed = await cli.attempt(['resume', id], { env });
  expect(resumed).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('The create of restapi_object.db is in doubt'),
  });
  expect(api.objects.size).toBe(1);
  older.close();
});
