import { existsSync, rmSync } from 'node:fs';
import { stackInDoubt, thing } from '../support/doubts-stack.js';
import { describeEachEngine, Ledger, RestApi } from '../support/index.js';
import { killEverything } from '../support/kills.js';

let ledger: Ledger;
// Each test has its own: an object with the same id in another state would be left out.
beforeEach(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a create in doubt', (engine) => {
  it('deposes the object that it replaces, and is tainted if its provisioners never ran', async () => {
    const main = (id: string, provisioner: string) =>
      thing('web', `{ id = "${id}" }`, 'lifecycle { create_before_destroy = true }') + provisioner;
    const { api, cli, workspace, killAt, instances } = await stackInDoubt(
      ledger,
      engine,
      'replace',
      main('blue', ''),
    );
    await cli.run(['apply', '--yes']);
    workspace.write({
      'main.tf': main(
        'green',
        thing('job', '{ id = "job" }', 'provisioner "local-exec" { command = "touch ran" }'),
      ),
    });
    await killAt([[api, 2]], '-replace=restapi_object.web');

    await cli.run(['doubts', 'adopt', '--yes']);
    expect(await instances('job')).toMatchObject([{ status: 'tainted' }]);
    expect(
      (await instances('web')).map(({ deposed, attributes }: any) => [attributes.id, deposed !== undefined]),
    ).toEqual([
      ['green', false],
      ['blue', true],
    ]);

    expect((await cli.run(['apply', '--yes'])).stdout).toContain('1 added, 0 changed, 2 destroyed');
    expect([...api.objects.keys()].sort()).toEqual(['green', 'job']);
    expect(existsSync(workspace.path('ran'))).toBe(true);
  });

  it('gets no object that fits two doubts, nor one from another state', async () => {
    const main = thing('twin', '{ id = "twin" }', 'count = 2') + thing('shared', '{ id = "shared" }');
    const owner = await stackInDoubt(ledger, engine, 'owner', thing('theirs', '{ id = "shared" }'));
    await owner.cli.run(['apply', '--yes']);
    const { api, cli, killAt, doubts } = await stackInDoubt(ledger, engine, 'rivals', main, owner.api);
    await killAt([[api, 3]]);

    const apply = await cli.attempt(['apply', '--yes']);
    expect(apply.code).toBe(1);
    expect(apply.stderr).toMatch(/twin\[0\]: found twin, which may also be restapi_object\.twin\[1\]/);
    expect(apply.stderr).toMatch(new RegExp(`shared: cannot tell.*restapi_object.theirs in ${owner.state}`));
    expect((await cli.attempt(['doubts', 'adopt', 'restapi_object.twin[0]', '--yes'])).code).toBe(1);
    expect(await doubts()).toHaveLength(3);

    await cli.run(['doubts', 'dismiss', 'restapi_object.twin[1]', '--reason', 'it was refused']);
    await cli.run(['doubts', 'adopt', '--yes']);
    expect(await doubts()).toEqual(['restapi_object.shared']);
  });

  it('is not adopted over a write that came after the lookup, nor while the state is locked', async () => {
    const { api, cli, state, workspace, killAt, doubts } = await stackInDoubt(
      ledger,
      engine,
      'race',
      thing('db', '{ id = "db" }'),
    );
    await killAt([[api, 1]]);
    const reading = api.hold({ method: 'GET', times: 1 });
    const adopt = cli.attempt(['doubts', 'adopt', '--yes']);
    await reading.reached;
    workspace.write({ 'other.tf': 'resource "terraform_data" "other" {}' });
    await workspace.apply('-target=terraform_data.other');
    const written = await ledger.readState(state);
    reading.release();
    expect(await adopt).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has been written since the lookup'),
    });

    await cli.run(['lock', '--reason', 'maintenance']);
    expect(await cli.attempt(['doubts', 'adopt', '--yes'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('locked'),
    });
    expect([await ledger.readState(state), await doubts()]).toEqual([written, ['restapi_object.db']]);
  });

  it('is looked for after a renaming, and adopted where its create would have put it', async () => {
    const { api, cli, workspace, killAt } = await stackInDoubt(
      ledger,
      engine,
      'renamed',
      thing('old', '{ id = "db" }'),
    );
    await killAt([[api, 1]]);
    workspace.write({
      'main.tf': `${thing('new', '{ id = "db" }')}\nmoved {\nfrom = restapi_object.old\nto = restapi_object.new\n}`,
    });
    expect((await cli.attempt(['apply', '--yes'])).stderr).toContain(
      'it would make a second restapi_object.old',
    );
    await cli.run(['doubts', 'adopt', '--yes']);
    expect((await cli.run(['apply', '--yes'])).stdout).toContain('0 added, 0 changed, 0 destroyed');
  });

  it('takes the place of an object that had vanished, but not of one made since', async () => {
    const file = (content: string) =>
      `resource "local_file" "a" {\nfilename = "a"\ncontent = "${content}"\n}`;
    const main = (id: string) => file('new') + thing('b', `{ id = "${id}" }`, 'depends_on = [local_file.a]');
    const { api, cli, workspace, instances } = await stackInDoubt(ledger, engine, 'occupied', file('old'));
    await cli.run(['apply', '--yes']);
    rmSync(workspace.path('a'));
    workspace.write({ 'main.tf': main('b1') });
    const held = api.hold({ method: 'POST', afterEffect: true, times: 1 });
    const apply = cli.spawn(['apply', '--yes']);
    await held.reached;
    killEverything(apply);
    await cli.run(['recover', '--yes', '--force', '--dismiss']);
    await cli.run(['doubts', 'adopt', 'local_file.a', '--yes']);
    expect(await instances('a')).toMatchObject([{ attributes: { content: 'new' } }]);

    workspace.write({ 'main.tf': main('b2') });
    await workspace.apply();
    const adopt = await cli.attempt(['doubts', 'adopt', '--yes']);
    expect(adopt).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/found b1, but .* holds another object now/),
    });
    expect(await instances('b')).toMatchObject([{ attributes: { id: 'b2' } }]);
  });

  it('does not get an object that is deposed', async () => {
    const main = (id: string, more = '') =>
      thing('web', `{ id = "${id}" }`, 'lifecycle { create_before_destroy = true }') + more;
    const { api, cli, workspace, killAt } = await stackInDoubt(ledger, engine, 'deposed', main('blue'));
    await cli.run(['apply', '--yes']);
    api.fail({ method: 'DELETE' }, 400);
    workspace.write({ 'main.tf': main('green') });
    await cli.attempt(['apply', '--yes', '-replace=restapi_object.web']);
    workspace.write({ 'main.tf': main('green', thing('again', '{ id = "blue" }')) });
    await killAt([[api, 1]], '-target=restapi_object.again');
    expect(await cli.json(['doubts', 'adopt', '--yes'])).toMatchObject([
      { outcome: 'unknown', reason: expect.stringContaining('belongs to restapi_object.web') },
    ]);
  });

  it('is adopted with those that depend on it, a provider that it configures included', async () => {
    const inner = await RestApi.start();
    const provider = inner.provider('alias = "inner"\nusername = "u"\npassword = restapi_object.tenant.id');
    const main =
      thing('tenant', '{ size = 1 }', 'ignore_server_additions = true') +
      thing('user', '{ of = restapi_object.tenant.id }', 'ignore_server_additions = true') +
      thing('db', '{ id = "db", of = restapi_object.user.id }', 'provider = restapi.inner');
    const { api, cli } = await stackInDoubt(ledger, engine, 'chain', main, undefined, provider);
    const held = inner.hold({ method: 'POST', afterEffect: true });
    const apply = cli.spawn(['apply', '--yes']);
    await held.reached;
    killEverything(apply);
    await cli.run(['recover', '--yes', '--force', '--dismiss']);

    const outcomes = async () =>
      (await cli.json(['doubts', 'adopt', '--yes']))
        .map(({ address, outcome }: any) => `${address} ${outcome}`)
        .sort();
    expect(await outcomes()).toEqual([
      'restapi_object.db unknown',
      'restapi_object.tenant adopted',
      'restapi_object.user adopted',
    ]);
    expect(await outcomes()).toEqual(['restapi_object.db adopted']);
    await cli.run(['plan', '-detailed-exitcode']);
    expect([api.objects.size, inner.objects.size]).toEqual([2, 1]);
  });

  it('of a run without the tap is found by its data source if it has no import, and never made up', async () => {
    const main = `
      resource "local_file" "same" {
        count    = 2
        filename = "out/\${count.index}"
        content  = "the same"
      }
      resource "random_password" "s" {
        length           = 4
        override_special = "!@#%"
      }
      ${thing('last', '{ id = "last" }', 'depends_on = [local_file.same, random_password.s]')}`;
    const { api, cli, killAt } = await stackInDoubt(ledger, engine, 'untapped', main);
    await killAt([[api, 1]], '--no-tap');
    const rows = await cli.json(['doubts', 'adopt', '--yes']);
    expect(Object.fromEntries(rows.map(({ address, outcome }: any) => [address, outcome]))).toEqual({
      'local_file.same[0]': 'adopted',
      'local_file.same[1]': 'adopted',
      'random_password.s': 'unknown',
      'restapi_object.last': 'adopted',
    });
    expect((await cli.run(['plan'])).stdout).not.toMatch(/# (local_file|restapi_object)/);
  });
});
