import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachEngine, Ledger, serveOnLoopback, stateOf, tempDir, waitFor } from '../support/index.js';
import { killEverything, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { latestRun } from '../support/recorded-runs.js';
import { restObject, RuledStack } from '../support/rules-workload.js';

const post = (id: string) => ({ method: 'POST', where: ({ body }: any) => body.id === id });

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start(SHORT_LEASE);
});

async function failedApply({ cli, state, api }: RuledStack, ...args: string[]): Promise<string> {
  const { code, output } = await cli.attempt([...(args.length > 0 ? args : ['apply']), '--yes']);
  expect([code, output]).toEqual([1, expect.stringContaining('Error')]);
  api.heal();
  api.requests.length = 0;
  return (await latestRun(ledger, state)).id;
}

const changesSent = ({ api }: RuledStack): string[] =>
  api.requests
    .filter(({ method }) => method !== 'GET')
    .map(({ method, path, body }) => `${method} ${body?.id ?? path}`)
    .sort();

describeEachEngine('failed applies', (engine) => {
  const start = (resources: string) => RuledStack.start(ledger, engine, resources, '');
  const replay = async ({ workspace }: RuledStack, id: string, ...args: string[]) => {
    const cli = ledger.cli.with({ env: { TFLEDGER_ENGINE: workspace.enginePath } });
    const { code, stdout, stderr } = await cli.attempt(['replay', id, '--json', ...args]);
    return { code, stderr, ...JSON.parse(stdout || '{}') };
  };

  it('names a missing file, and reads it from --dir', async () => {
    const stack = await start(
      restObject('a', 'text = file("${path.module}/files/a.txt")') + restObject('b', 'n = 1'),
    );
    stack.workspace.write({ 'files/a.txt': 'hello' });
    stack.api.fail(post('b'));
    const id = await failedApply(stack);

    expect(await replay(stack, id)).toMatchObject({
      code: 1,
      reproduced: false,
      missingFiles: ['./files/a.txt'],
      state: { differences: [{ address: 'restapi_object.a', difference: 'missing' }] },
    });
    expect(await replay(stack, id, '--dir', stack.workspace.dir)).toMatchObject({
      code: 0,
      reproduced: true,
      approximate: false,
    });
    expect(stack.workspace.read('files/a.txt')).toBe('hello');
  });

  it("renders a module's template from --dir, and takes a stand-in for a variable that no string fits", async () => {
    const stack = await start(`variable "login" {
  type      = object({ user = string })
  ephemeral = true
}
module "child" {
  source = "./child"
  name   = restapi_object.a.id
}
${restObject('a', 'n = 1')}${restObject('b', 'text = module.child.text')}`);
    stack.workspace.write({
      'child/main.tf': `variable "name" {}
output "text" { value = templatefile("\${path.module}/hello.tftpl", { name = var.name }) }`,
      'child/hello.tftpl': 'hello ${name}',
      'provider.tf': stack.workspace
        .read('provider.tf')
        .replace('write_returns', 'headers = { user = var.login.user }\n write_returns'),
    });
    stack.api.fail(post('b'));
    const id = await failedApply(stack, 'apply', '-var=login={user="real"}');
    const standIn = ['--var', 'login={user="other"}'];

    const unaided = await replay(stack, id);
    expect([unaided.code, unaided.reasons.join()]).toEqual([1, expect.stringContaining('login with --var')]);
    expect(await replay(stack, id, ...standIn)).toMatchObject({
      code: 1,
      missingFiles: ['child/hello.tftpl'],
    });
    const report = await replay(stack, id, ...standIn, '--dir', stack.workspace.dir);
    expect(report).toMatchObject({ code: 0, reproduced: true });
    expect(report.reasons).toEqual([expect.stringContaining('Ephemeral')]);
  });

  it.each(['failed', 'killed'])('resumes imports and removed blocks of an apply that %s', async (how) => {
    const stack = await start(restObject('kept', 'n = 1') + restObject('dropped', 'n = 1'));
    await stack.cli.run(['apply', '--yes']);
    stack.api.objects.set('found', { id: 'found', n: 1 });
    stack.workspace.write({
      'main.tf': `${restObject('first', 'n = 1')}
${restObject('found', 'n = 2', 'depends_on = [restapi_object.first]')}
resource "random_integer" "same" {
  min = 1
  max = 9
  depends_on = [restapi_object.first]
}
import {
  to = restapi_object.found
  id = "/things/found"
}
import {
  to = random_integer.same
  id = "5,1,9"
}
removed {
  from = restapi_object.kept
  lifecycle { destroy = false }
}
removed {
  from = restapi_object.dropped
  lifecycle { destroy = true }
}`,
    });
    stack.api.fail({ method: 'DELETE' });
    if (how === 'failed') {
      stack.api.fail(post('first'));
      await failedApply(stack);
    } else {
      const held = stack.api.hold({ ...post('first'), times: 1 });
      const apply = stack.cli.spawn(['apply', '--yes']);
      await held.reached;
      await waitFor('the failure', async () => (await stack.calls('delete'))[0]?.status === 'failed');
      killEverything(apply);
      stack.api.heal();
    }
    const { id } = await stoppedRun(ledger, stack.state);
    stack.api.requests.length = 0;

    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true });
    await stack.cli.run(['resume', id, '--yes']);
    expect(changesSent(stack)).toEqual(['DELETE /things/dropped', 'POST first', 'PUT found']);
    expect((await stack.cli.json(['resources'])).map(({ address }: any) => address)).toEqual([
      'random_integer.same',
      'restapi_object.first',
      'restapi_object.found',
    ]);
    expect((await stack.stored('same')).attributes.result).toBe(5);
  });

  it('is approximate with times, UUIDs and terraform_data', async () => {
    const stack = await start(`resource "terraform_data" "seed" { input = timestamp() }
${restObject('a', 'at = timestamp(), key = uuid(), seed = terraform_data.seed.id')}
${restObject('b', 'a = restapi_object.a.id')}
output "seed" { value = terraform_data.seed.id }`);
    stack.api.fail(post('b'));
    const report = await replay(stack, await failedApply(stack));
    expect(report).toMatchObject({ code: 0, reproduced: true, approximate: true });
    expect(report.reasons.join()).toContain('Other values were sent for restapi_object.a');
  });

  it('runs no provisioner of a module, a JSON file, a destroy or a failure, and resumes what was left tainted', async () => {
    const marker = join(tempDir(), 'ran');
    const touch = `command = "touch ${marker}"`;
    const stack = await start(`resource "null_resource" "old" {
  provisioner "local-exec" {
    when = destroy
    ${touch}
  }
}`);
    stack.workspace.write({ 'gone.tf': 'resource "null_resource" "gone" {}' });
    await stack.cli.run(['apply', '--yes']);
    stack.workspace.write({
      'gone.tf': `removed {
  from = null_resource.gone
  lifecycle { destroy = true }
  provisioner "local-exec" {
    when = destroy
    ${touch}
  }
}`,
      'child/main.tf': `resource "null_resource" "inner" {\n provisioner /* } */ "local-exec" { ${touch} }\n}`,
      'more.tf.json': JSON.stringify({
        resource: {
          null_resource: { json: { provisioner: [{ 'local-exec': { command: `touch ${marker}` } }] } },
        },
      }),
      'more.tf': `module "child" { source = "./child" }
resource "null_resource" "flaky" {
  provisioner "local-exec" { command = "touch ${marker}; test -e fixed" }
}
${restObject('after', 'n = 1', 'depends_on = [null_resource.flaky]')}`,
    });
    const id = await failedApply(stack, 'apply', '-replace=null_resource.old');
    rmSync(marker);

    const report = await replay(stack, id);
    expect(report).toMatchObject({ code: 0, reproduced: true, approximate: true });
    expect(report.skippedProvisioners).toHaveLength(5);
    expect(existsSync(marker)).toBe(false);

    stack.workspace.write({ fixed: '' });
    await stack.cli.run(['resume', id]);
    expect((await latestRun(ledger, stack.state)).changes).toEqual({ create: 1, replace: 1 });
    expect(await stack.planCode()).toBe(0);
  });

  it('refuses to replay a read of remote state, or a run without the tap', async () => {
    await ledger.writeState(`producer/${engine}`, stateOf(1, {}));
    const stack = await start(`${restObject('a', 'n = 1')}
data "terraform_remote_state" "other" {
  backend    = "http"
  config     = { address = "${ledger.url}/state/producer/${engine}" }
  depends_on = [restapi_object.a]
}`);
    stack.api.fail(post('a'));
    expect((await replay(stack, await failedApply(stack))).stderr).toContain(
      'reads data.terraform_remote_state.other',
    );
    stack.api.fail(post('a'));
    const untapped = await failedApply(stack, 'apply', '--no-tap');
    expect((await replay(stack, untapped)).stderr).toContain('were not recorded');
  });

  it('does not fetch remote state that the plan had read, and refuses where a check reads it again', async () => {
    let reads = 0;
    const producer = await serveOnLoopback((_request, response) => {
      reads++;
      response.end(JSON.stringify({ version: 4, serial: 1, lineage: 'a', outputs: {}, resources: [] }));
    });
    const remote = `data "terraform_remote_state" "other" {
  backend = "http"
  config  = { address = "${producer.url}" }
}`;
    const stack = await start(`${restObject('a', 'n = data.terraform_remote_state.other.outputs')}${remote}`);
    stack.api.fail(post('a'));
    const id = await failedApply(stack);
    const check = `check "up" {
  ${remote}
  assert {
    condition     = data.terraform_remote_state.other.backend == "http"
    error_message = "Down."
  }
}`;
    stack.workspace.write({ 'main.tf': restObject('a', 'n = 1') + check });
    await stack.cli.run(['apply', '--yes']);
    const checked = await latestRun(ledger, stack.state);
    reads = 0;

    expect(await replay(stack, id)).toMatchObject({ code: 0, approximate: false });
    expect((await replay(stack, checked.id)).stderr).toContain('reads data.terraform_remote_state.other');
    expect(reads).toBe(0);
  });

  it('replays and resumes a saved plan of many identical instances that was stopped and had failures', async () => {
    const stack = await start(`variable "tags" { type = map(set(string)) }
resource "random_password" "key" { length = 12 }
resource "restapi_object" "same" {
  count = 60
  path  = "/things"
  data  = jsonencode({ tags = var.tags, key = random_password.key.result })
  ignore_server_additions = true
}`);
    stack.api.fail({ method: 'POST', skip: 7, times: 9 }, 400);
    const held = stack.api.hold({ method: 'POST', skip: 20 });
    await stack.cli.run(['plan', '-out=saved', '-var=tags={a=["y","x"]}']);
    const apply = stack.cli.spawn(['apply', 'saved']);
    await held.reached;
    const stopping = apply.kill('SIGINT');
    await apply.waitForOutput(/Stopping|Interrupt/);
    held.release();
    await stopping;
    const { id } = await latestRun(ledger, stack.state);

    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true, approximate: true });
    await stack.cli.run(['resume', id]);
    expect(await stack.planCode('-var=tags={a=["y","x"]}')).toBe(0);
  });

  it('replays and resumes with ephemeral values, which it is given again', async () => {
    const stack = await start(`variable "token" { ephemeral = true }
ephemeral "random_password" "key" { length = 12 }
${restObject('a', 'n = 1')}`);
    stack.workspace.write({
      'provider.tf': stack.workspace
        .read('provider.tf')
        .replace(
          'write_returns',
          'headers = { a = var.token, b = ephemeral.random_password.key.result }\n write_returns',
        ),
    });
    stack.api.fail(post('a'));
    const id = await failedApply(stack, 'apply', '-var=token=first-token');
    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true, approximate: true });
    await stack.cli.run(['resume', id, '-var', 'token=second-token']);
    expect(stack.api.requestsOf('POST')).toMatchObject([{ headers: { a: 'second-token' } }]);
  });

  it('finishes both kinds of half-done replacement, over two resumes', async () => {
    const stack = await start(`${restObject('last', 'n = 1')}
resource "restapi_object" "first" {
  path = "/things"
  data = "{}"
  ignore_server_additions = true
  lifecycle { create_before_destroy = true }
}`);
    await stack.cli.run(['apply', '--yes']);
    const old = (await stack.stored('first')).attributes.id;
    const failDeposed = () => stack.api.fail({ method: 'DELETE', where: ({ path }) => path.endsWith(old) });
    failDeposed();
    stack.api.fail(post('last'));
    const id = await failedApply(
      stack,
      'apply',
      '-replace=restapi_object.first',
      '-replace=restapi_object.last',
    );
    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true });

    failDeposed();
    expect((await stack.cli.attempt(['resume', id])).code).toBe(1);
    expect(changesSent(stack)).toEqual([`DELETE /things/${old}`, 'POST last']);
    stack.api.heal();
    stack.api.requests.length = 0;
    await stack.cli.run(['resume', id]);
    expect(changesSent(stack)).toEqual([`DELETE /things/${old}`]);
    expect((await latestRun(ledger, stack.state)).approval.original.run).toBe(id);
    expect(await stack.planCode()).toBe(0);
  });

  it('refuses an edit to a value that was unknown, and an update that a dependency would add', async () => {
    const resources = (suffix: string) => `locals { name = "\${restapi_object.b.id}-${suffix}" }
${restObject('a', 'n = 1')}
${restObject('b', 'n = 1', 'depends_on = [restapi_object.a]')}
${restObject('c', 'name = local.name')}`;
    const stack = await start(resources('one'));
    stack.api.fail(post('b'));
    const id = await failedApply(stack);
    stack.workspace.write({ 'main.tf': resources('two') });
    stack.api.objects.set('a', { id: 'a', n: 2 });

    const { code, stdout } = await stack.cli.attempt(['resume', id, '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).unapproved).toMatchObject([
      { address: 'restapi_object.a', action: 'update', cause: 'action' },
      { address: 'restapi_object.c', cause: 'values', redefined: ['data'] },
    ]);
    expect(changesSent(stack)).toEqual([]);
  });

  it('recovers a killed apply first, and asks before it repeats a create in doubt', async () => {
    const stack = await start(restObject('a', 'n = 1') + restObject('b', 'a = restapi_object.a.id'));
    const held = stack.api.hold({ ...post('b'), times: 1 });
    const apply = stack.cli.spawn(['apply', '--yes']);
    await held.reached;
    killEverything(apply);
    const { id } = await stoppedRun(ledger, stack.state);
    stack.api.requests.length = 0;

    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true, approximate: true });
    expect((await stack.cli.attempt(['resume', id])).code).toBe(1);
    expect(changesSent(stack)).toEqual([]);
    const { output } = await stack.cli.run(['resume', id, '--yes']);
    expect(output).toContain(`Recovered run ${id}`);
    expect(changesSent(stack)).toEqual(['POST b']);
    expect(await stack.planCode()).toBe(0);
  });

  it('resumes in a module and past a move, and names the output that it cannot write', async () => {
    const stack = await start(restObject('old', 'n = 1'));
    await stack.cli.run(['apply', '--yes']);
    const main = `${restObject('old', 'n = 1').replace('"old" {', '"moved" {')}
moved {
  from = restapi_object.old
  to   = restapi_object.moved
}
module "child" {
  source   = "./child"
  for_each = toset(["a \\"b\\""])
}
${restObject('done', 'n = 1')}
output "both" { value = [restapi_object.done.id, values(module.child)[0].id] }
`;
    stack.workspace.write({
      'main.tf': main,
      'child/main.tf': `resource "terraform_data" "step" {
  provisioner "local-exec" { command = "test -e fixed" }
}
output "id" { value = terraform_data.step.id }`,
    });
    const id = await failedApply(stack);
    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true, approximate: true });

    stack.workspace.write({ fixed: '', 'main.tf': main + restObject('unapproved', 'n = 1') });
    const { finished, staleOutputs } = await stack.cli.json(['resume', id]);
    expect(finished).toBe(true);
    expect(changesSent(stack)).toEqual([]);
    expect((await stack.stored('step')).status).toBeUndefined();
    const { outputs } = JSON.parse(String(await ledger.readState(stack.state)));
    expect(staleOutputs).toEqual(outputs.both ? [] : ['both']);
  });

  it('finishes a destroy, from another directory', async () => {
    const stack = await start(
      `${restObject('a', 'n = 1')}${restObject('b', 'n = 1')}output "b" { value = restapi_object.b.id }`,
    );
    await stack.cli.run(['apply', '--yes']);
    stack.api.fail({ method: 'DELETE', where: ({ path }) => path.endsWith('/a') });
    const id = await failedApply(stack, 'destroy');
    expect(await replay(stack, id)).toMatchObject({ code: 0, reproduced: true, approximate: false });

    await stack.cli.run(['resume', id], { cwd: tempDir() });
    expect(changesSent(stack)).toEqual(['DELETE /things/a']);
    const { resources, outputs } = JSON.parse(String(await ledger.readState(stack.state)));
    expect([resources, outputs]).toEqual([[], {}]);
  });
});
