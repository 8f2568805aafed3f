// The everyday commands of both engines, with real providers, and the history they leave.
import {
  describeEachEngine,
  Ledger,
  Program,
  RestApi,
  restapiRequirement,
  Workspace,
  HTTP_BACKEND,
} from '../support/index.js';

const pet = (name: string, owner: string) => `
resource "random_pet" "${name}" {}
resource "terraform_data" "note" { input = { owner = "${owner}", pet = random_pet.${name}.id } }
output "pet" { value = random_pet.${name}.id }
`;

const column = (rows: any[], field: string) => rows.map((row) => row[field]);

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a state in the ledger', (engine) => {
  it('goes through apply, update, moved, state mv and destroy, and keeps every step', async () => {
    const workspace = ledger.workspace(engine, `${engine}/life/cycle`, { 'main.tf': pet('old', 'ops') });
    const cli = ledger.cliIn(workspace);
    await workspace.init();
    await workspace.apply();
    const petId = (await workspace.run(['output', '-raw', 'pet'])).stdout;
    const first = await ledger.readState(`${engine}/life/cycle`);

    const { token } = await cli.json(['token', 'create', `${engine}-ci`, '--role', 'writer']);
    workspace.write({ 'main.tf': pet('old', 'web') });
    await workspace.run(['apply', '-auto-approve'], { env: { TF_HTTP_PASSWORD: token } });
    const blame = await cli.json(['blame', 'terraform_data.note', 'input.owner']);
    expect(blame).toMatchObject([
      { version: 1, path: 'input.owner', after: 'ops', actor: 'admin' },
      { version: 2, path: 'input.owner', before: 'ops', after: 'web', actor: `${engine}-ci` },
    ]);

    const moved = 'moved {\n from = random_pet.old\n to = random_pet.new\n}';
    workspace.write({ 'main.tf': pet('new', 'web') + moved });
    await workspace.apply();
    await workspace.run(['state', 'mv', 'terraform_data.note', 'terraform_data.memo']);
    expect(await cli.json(['blame', 'random_pet.new', 'id'])).toMatchObject([{ version: 1, after: petId }]);
    expect(column(await cli.json(['blame', 'terraform_data.memo', 'input.owner']), 'version')).toEqual([
      1, 2,
    ]);

    await workspace.run(['destroy', '-auto-approve']);
    expect(await cli.json(['resources'])).toEqual([]);
    expect(column(await cli.json(['resources', '--at', '3']), 'address')).toEqual([
      'random_pet.new',
      'terraform_data.note',
    ]);
    expect(column(await cli.json(['versions']), 'version')).toEqual([1, 2, 3, 4, 5]);
    expect((await cli.run(['export', '--at', '1'])).stdoutBytes).toEqual(first);
    expect((await cli.run(['search', petId])).stdout).toContain('random_pet.old');
    expect((await cli.run(['diff', '1', '2'])).stdout).toMatch(/input\.owner.*ops.*web/);

    // Only the destroy dropped anything: a move is not a removal.
    const types = await ledger.eventTypes(`${engine}/life/cycle`);
    expect(types.filter((type) => type === 'ResourceRemoved')).toHaveLength(1);
    expect(types.slice(-4)).toEqual(['LockAcquired', 'StateWritten', 'ResourceRemoved', 'LockReleased']);
  });

  it('takes import, taint, untaint, refresh and state rm, and logs each lock with its operation', async () => {
    const api = await RestApi.start();
    api.objects.set('a', { id: 'a', size: 1 });
    const thing =
      'resource "restapi_object" "a" {\n path = "/things"\n data = jsonencode({ id = "a", size = 1 })\n}';
    const files = { 'main.tf': restapiRequirement() + api.provider() + thing };
    const workspace = ledger.workspace(engine, `${engine}/edits`, files);
    const cli = ledger.cliIn(workspace);
    await workspace.init();

    await workspace.run(['import', 'restapi_object.a', '/things/a']);
    await workspace.run(['taint', 'restapi_object.a']);
    expect(await cli.json(['resources'])).toMatchObject([{ address: 'restapi_object.a', tainted: true }]);
    await workspace.run(['untaint', 'restapi_object.a']);
    expect(await cli.json(['resources'])).toMatchObject([{ address: 'restapi_object.a', tainted: false }]);
    await workspace.run(['plan']);
    api.objects.set('a', { id: 'a', size: 2 });
    await workspace.run(['refresh']);
    expect((await cli.json(['blame', 'restapi_object.a', 'api_data.size'])).at(-1)).toMatchObject({
      after: '2',
    });
    await workspace.run(['state', 'rm', 'restapi_object.a']);

    const log = await cli.json(['log']);
    const locks = log.filter((event: any) => event.type === 'LockAcquired');
    expect(locks.map((event: any) => event.data.operation)).toEqual([
      'import',
      'taint',
      'untaint',
      'plan',
      'refresh',
      'state-rm',
    ]);
    expect(column(log, 'type').slice(-2)).toEqual(['ResourceRemoved', 'LockReleased']);
  });

  it('is set up by `eval "$(tfledger env)"` alone, and read by terraform_remote_state', async () => {
    const state = `${engine}/producer`;
    const producer = new Workspace(engine, {
      files: { 'main.tf': `${HTTP_BACKEND}output "zone" { value = "north" }` },
    });
    const exports = (await ledger.cli.run(['env', '--state', state])).stdout;
    const shell = new Program(['/bin/sh', '-ec'], { cwd: producer.dir, env: producer.env });
    await shell.run(['eval "$1"; "$0" init; "$0" apply -auto-approve', producer.enginePath, exports]);
    expect(await ledger.eventTypes(state)).toContain('LockAcquired');

    const consumer = ledger.workspace(engine, `${engine}/consumer`, {
      'main.tf': `
        data "terraform_remote_state" "producer" {
          backend = "http"
          config  = { address = "${ledger.url}/state/${state}" }
        }
        output "zone" { value = data.terraform_remote_state.producer.outputs.zone }`,
    });
    await consumer.init();
    await consumer.apply();
    expect((await consumer.run(['output', '-raw', 'zone'])).stdout).toBe('north');
  });

  it('hides a secret where it is marked and where it was copied, in every query', async () => {
    const workspace = ledger.workspace(engine, `${engine}/secret`, {
      'main.tf': `
        resource "random_password" "db" {
          length  = 24
          special = false
        }
        resource "terraform_data" "copy" { input = random_password.db.result }`,
    });
    const cli = ledger.cliIn(workspace);
    await workspace.init();
    const passwords = [];
    for (const flags of [[], ['-replace=random_password.db']]) {
      await workspace.apply(...flags);
      passwords.push((await workspace.state()).resources[0].instances[0].attributes.result);
    }

    const queries = [
      'show terraform_data.copy',
      'show random_password.db --at 1',
      'blame terraform_data.copy',
      'diff 1 2',
    ];
    for (const query of queries) {
      const { stdout } = await cli.run([...query.split(' '), '--json']);
      expect(stdout).toMatch(/random_password|output/);
      for (const password of passwords) expect(stdout).not.toContain(password);
    }
  });
});
