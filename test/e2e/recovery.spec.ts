import { existsSync } from 'node:fs';
import { describeEachEngine, Ledger, RestApi, restapiRequirement, waitFor } from '../support/index.js';
import { killAndRecover, killPoints } from '../support/kill-sweep/index.js';
import { killEverything, SHORT_LEASE, stoppedRun } from '../support/kills.js';
import { runsOf } from '../support/recorded-runs.js';
import { EVERY_KIND_OF_CHANGE, objectsOf, SECOND_GENERATION } from '../support/recovery-workload.js';

const THINGS = `
  variable "names" {
    type    = list(string)
    default = ["a", "b", "c"]
  }
  resource "restapi_object" "thing" {
    for_each                = toset(var.names)
    path                    = "/things"
    data                    = jsonencode({ name = each.key })
    ignore_server_additions = true
  }`;

const BEFORE_THE_MOVE = 'resource "random_id" "old_name" { byte_length = 4 }';

/** Its provisioner is still running when all else is done. */
const LAST_STEP = `
  resource "random_id" "new_name" { byte_length = 4 }
  moved {
    from = random_id.old_name
    to   = random_id.new_name
  }
  resource "random_integer" "imported" {
    min = 1
    max = 9
  }
  import {
    to = random_integer.imported
    id = "5,1,9"
  }
  resource "terraform_data" "unknown" { input = random_id.created_first.hex }
  resource "null_resource" "last" {
    provisioner "local-exec" { command = "touch reached; while [ -e hold ]; do sleep 0.1; done" }
  }`;

const ENCRYPTION = `
  terraform {
    encryption {
      key_provider "pbkdf2" "key" {
        passphrase = "a passphrase that is long enough"
        iterations = 200000
      }
      method "aes_gcm" "aes" { keys = key_provider.pbkdf2.key }
      state { method = method.aes_gcm.aes }
    }
  }`;

describeEachEngine('recovery', (engine) => {
  let ledger: Ledger;
  beforeAll(async () => void (ledger = await Ledger.start(SHORT_LEASE)));

  const stateOf = async (state: string) => objectsOf(JSON.parse(String(await ledger.readState(state))));

  /** An apply that has created one thing and is waiting for the second. */
  async function stalledApply(state: string, flags: string[] = []) {
    const api = await RestApi.start();
    const workspace = ledger.workspace(engine, state, {
      'main.tf': restapiRequirement() + api.provider() + THINGS,
    });
    const hold = api.hold({ method: 'POST', skip: 1, times: 1, afterEffect: true });
    const cli = ledger.cliIn(workspace);
    const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1', ...flags]);
    await hold.reached;
    const [first, second] = api.requestsOf('POST').map(({ body }) => `restapi_object.thing["${body!.name}"]`);
    return { api, workspace, cli, apply, hold, first: first!, second: second! };
  }

  const victims = engine === 'tofu' ? (['engine', 'group'] as const) : (['everything', 'server'] as const);
  it.each(victims.flatMap((victim, seed) => killPoints(seed, victim, 1)))(
    'loses nothing when $victim is killed after $after mutations',
    // A server of its own, because one that a test restarts ends with that test.
    async (point) => killAndRecover(await Ledger.start(SHORT_LEASE), engine, 'killed', point),
  );

  it('loses nothing when the engine has saved a snapshot part-way', () =>
    killAndRecover(ledger, engine, 'snapshot', {
      ...{ victim: 'everything', parallelism: 4, after: 34, afterEffect: true },
      interrupts: true,
    }));

  it('restores every kind of change, so that the next plan is only what was left undone', async () => {
    const workspace = ledger.workspace(engine, 'kinds', {
      ...EVERY_KIND_OF_CHANGE,
      'more.tf': BEFORE_THE_MOVE,
    });
    await workspace.init();
    await workspace.apply();
    const before = await stateOf('kinds');
    workspace.write({ 'more.tf': LAST_STEP, hold: '' });
    const apply = ledger.cliIn(workspace).spawn(['apply', '-auto-approve', SECOND_GENERATION]);
    await waitFor('the provisioner', () => existsSync(workspace.path('reached')));
    const [{ id }] = await runsOf(ledger, 'kinds');
    const planned = (await ledger.api(`/runs/${id}/changes`)).items
      .filter(({ address, action }: any) => action !== 'no-op' && !address.startsWith('terraform_data'))
      .flatMap(({ action }: any) => (action === 'replace' ? ['delete', 'create'] : [action]));
    await waitFor('every other change to be recorded', async () => {
      const { items: calls } = await ledger.api(`/runs/${id}/calls?notable=true`);
      if (calls.filter(({ status }: any) => status === 'succeeded').length < planned.length) return false;
      const { changes, notes } = await ledger.api(`/runs/${id}/recovery`);
      return (
        changes.some(
          ({ address, change }: any) => address === 'terraform_data.known' && change === 'updated',
        ) &&
        notes
          .map(({ address }: any) => address)
          .sort()
          .join() === 'null_resource.last,terraform_data.unknown'
      );
    });
    killEverything(apply);

    const report = await ledger.cli.json(['recover', '--state', 'kinds', '--force', '--yes']);
    expect(report.notes.map(({ address, kind }: any) => [address, kind]).sort()).toEqual([
      ['null_resource.last', 'provisioner-unfinished'],
      ['terraform_data.unknown', 'inputs-unknown'],
    ]);
    const recovered = await stateOf('kinds');
    expect(recovered['random_id.new_name'].attributes).toEqual(before['random_id.old_name'].attributes);

    await workspace.run(['plan', SECOND_GENERATION, '-out=next']);
    const next = JSON.parse((await workspace.run(['show', '-json', 'next'])).stdout).resource_changes;
    const undone = next.filter(
      ({ change, previous_address }: any) =>
        change.actions[0] !== 'no-op' || change.importing || previous_address,
    );
    expect(undone.map(({ address, action_reason }: any) => [address, action_reason])).toEqual([
      ['null_resource.last', 'replace_because_tainted'],
      ['terraform_data.unknown', undefined],
    ]);

    // A refresh rewrites dependencies, marks and lifecycle flags, so it shows any that were wrong.
    await workspace.apply('-refresh-only', SECOND_GENERATION);
    expect(await stateOf('kinds')).toEqual(recovered);
  });

  it('keeps the lock of a dead run, names the command, and refuses to apply until it is recovered', async () => {
    const { api, workspace, cli, apply, first, second } = await stalledApply('dead');
    killEverything(apply);
    const run = await stoppedRun(ledger, 'dead');
    expect(run).toMatchObject({ status: 'interrupted', holdsLock: true, needsRecovery: true });
    expect((await workspace.attempt(['plan'])).stderr.replace(/\s+/g, ' ')).toContain(
      `tfledger recover ${run.id}`,
    );
    expect((await cli.attempt(['apply', '-auto-approve'])).stderr).toContain(`tfledger recover ${run.id}`);

    expect((await cli.run(['doubts'])).output).toMatch(/^No doubts are known yet[^]*tfledger recover /);

    const unconfirmed = await cli.attempt(['recover']);
    expect(unconfirmed.code).toBe(1);
    expect(unconfirmed.output).toContain(`${engine} import '${second}' ID`);
    expect(await cli.json(['versions'])).toEqual([]);

    await cli.run(['recover', '--yes', '--reason', 'the runner was lost']);
    expect(Object.keys(await stateOf('dead'))).toEqual([first]);
    expect(await cli.json(['versions'])).toMatchObject([
      { event: 'StateRecovered', runId: run.id, note: 'the runner was lost' },
    ]);
    expect((await cli.run(['recover', '--yes'])).output).toMatch(/Nothing to recover/);

    const again = (await cli.run(['recover', run.id])).stdout;
    expect(again).toMatch(/^Recovery by .*: the runner was lost\nWrote version 1, with 1 change\. Released/);
    expect((await cli.run(['run', run.id])).stdout).toContain(again.replace('\nNothing to recover.\n', ''));

    expect(await cli.json(['doubts'])).toMatchObject([
      { address: second, run: run.id, cause: 'unanswered', identifying: { path: '/things' } },
    ]);
    expect((await cli.run(['doubts'])).stdout).toMatch(/: data\.name = "\w", path = "\/things"\n/);
    await workspace.run(['import', second, '/things/object-2']);
    expect((await cli.run(['doubts'])).output).toBe('No doubts.\n');
    await cli.run(['apply', '-auto-approve']);
    expect(api.objects.size).toBe(3);
    expect((await cli.json(['runs'])).map(({ status }: any) => status)).toEqual([
      'succeeded',
      'finished',
      'recovered',
    ]);
  });

  it('fences off a run that is still alive, and takes its late result in a second recovery', async () => {
    await ledger.writeState('alive', {
      version: 4,
      terraform_version: '1.5.0',
      serial: 1,
      lineage: 'l',
      resources: [],
    });
    const { api, cli, apply, hold, first, second } = await stalledApply('alive');
    const [{ id }] = await runsOf(ledger, 'alive');
    await waitFor('a heartbeat', async () => (await runsOf(ledger, 'alive'))[0].status === 'running');
    expect((await ledger.fetch(`/api/v1/runs/${id}/recovery`, { body: {} })).status).toBe(409);
    expect(await cli.json(['recover', '--force', '--yes'])).toMatchObject({
      version: 2,
      inDoubt: [{ address: second }],
    });

    hold.release();
    expect((await apply.finished).code).toBe(1);
    expect(api.objects.size).toBe(2);
    expect(Object.keys(await stateOf('alive'))).toEqual([first]);
    expect((await ledger.api(`/states/alive/rejected-writes`)).items[0]).toMatchObject({
      runId: id,
      reason: 'fenced',
    });

    expect(await cli.json(['recover', '--yes'])).toMatchObject({
      version: 3,
      inDoubt: [],
      changes: [{ address: second }],
    });
    expect(Object.keys(await stateOf('alive')).sort()).toEqual([first, second].sort());
    expect(await cli.json(['doubts'])).toEqual([]);
  });

  it('merges onto a write made after a forced unlock, and lists what both created', async () => {
    const { api, workspace, cli, apply, hold, first, second } = await stalledApply('forced');
    const third = api.hold({ method: 'POST', times: 1 });
    hold.release();
    await third.reached;
    killEverything(apply);
    await stoppedRun(ledger, 'forced');
    await workspace.run([
      'force-unlock',
      '-force',
      (await cli.json(['states'])).find(({ name }: any) => name === 'forced').lock.id,
    ]);
    await workspace.apply(`-var=names=["z", ${first.slice(first.indexOf('[') + 1)}`);
    const theirs = await stateOf('forced');

    const report = await cli.json(['recover', '--yes']);
    expect(report).toMatchObject({
      unlocks: false,
      changes: [{ address: second, change: 'added' }],
      conflicts: [{ address: first, cause: 'both-changed', unmerged: [{ id: 'object-1' }] }],
    });
    expect(await stateOf('forced')).toEqual({ ...theirs, [second]: expect.anything() });

    const [unsaved, ...others] = (await cli.json(['doubts'])).filter(({ address }: any) => address === first);
    expect([unsaved, others]).toMatchObject([{ cause: 'unsaved', objectId: 'object-1' }, []]);
    expect((await cli.run(['doubts'])).stdout).toContain('A duplicate may exist');
    expect((await cli.attempt(['doubts', 'dismiss', first])).stderr).toContain('--reason');
    expect((await cli.attempt(['doubts', 'dismiss', second, '--reason', 'r'])).stderr).toContain(
      'No open doubt',
    );
    await cli.run(['doubts', 'dismiss', first, '--reason', 'deleted by hand']);
    const [left] = await cli.json(['doubts']);
    expect(await cli.json(['doubts', 'dismiss', left.id, '--reason', 'never made'])).toEqual([left]);
    expect(await cli.json(['doubts'])).toEqual([]);
  });

  it('needs no recovery after an apply that failed and saved its state', async () => {
    const api = await RestApi.start();
    api.fail({ method: 'POST', where: ({ body }) => body?.name === 'b' }, 400);
    const broken = 'resource "null_resource" "broken" {\n provisioner "local-exec" { command = "false" }\n}';
    const files = { 'main.tf': restapiRequirement() + api.provider() + THINGS, 'broken.tf': broken };
    const cli = ledger.cliIn(ledger.workspace(engine, 'failed', files));
    expect((await cli.attempt(['apply', '-auto-approve'])).code).toBe(1);
    expect(await cli.json(['runs'])).toMatchObject([
      { status: 'failed', needsRecovery: false, versions: [1] },
    ]);
    expect((await stateOf('failed'))['null_resource.broken'].status).toBe('tainted');
  });

  it('names the objects of a run without the tap, which it cannot restore', async () => {
    const { cli, apply, first, second } = await stalledApply('untapped', ['--no-tap']);
    const [{ id }] = await runsOf(ledger, 'untapped');
    await waitFor(
      'both to be recorded',
      async () => (await ledger.api(`/runs/${id}/recovery`)).inDoubt.length === 2,
    );
    killEverything(apply);
    expect(await cli.json(['recover', '--force', '--yes'])).toMatchObject({
      unlocks: true,
      inDoubt: [
        { address: first, cause: 'untapped', id: 'object-1' },
        { address: second, cause: 'unanswered' },
      ],
    });
    const provider = expect.stringMatching(/\/restapi$/);
    expect(await cli.json(['doubts'])).toMatchObject([
      { address: first, cause: 'untapped', objectId: 'object-1', resourceType: 'restapi_object', provider },
      { address: second, cause: 'unanswered' },
    ]);
  });

  if (engine === 'terraform') return;

  it('keeps the instance of a provider with for_each that made each object', async () => {
    const api = await RestApi.start();
    const object = (name: string, lines: string) =>
      `resource "restapi_object" "${name}" {\n path = "/things"\n data = "{}"\n ${lines}\n}\n`;
    const workspace = ledger.workspace(engine, 'regions', {
      'main.tf':
        restapiRequirement() +
        api.provider('alias = "r"\n for_each = toset(["eu", "us"])') +
        object('each', 'for_each = { eu = 1 }\n provider = restapi.r[each.key]') +
        object('fixed', 'provider = restapi.r["us"]') +
        object(
          'last',
          'provider = restapi.r["us"]\n depends_on = [restapi_object.each, restapi_object.fixed]',
        ),
    });
    const hold = api.hold({ method: 'POST', skip: 2 });
    const apply = ledger.cliIn(workspace).spawn(['apply', '-auto-approve']);
    await hold.reached;
    killEverything(apply);
    await ledger.cliIn(workspace).run(['recover', '--force', '--yes']);
    const providers = Object.values(await stateOf('regions')).map(({ provider }) =>
      provider.replace(/^.*?\]/, ''),
    );
    expect(providers).toEqual(['.r["eu"]', '.r["us"]']);
    await workspace.run(['plan', '-destroy']);
  });

  it('cannot rebuild an encrypted state, says so beforehand, and can dismiss the run', async () => {
    const api = await RestApi.start();
    const files = { 'main.tf': restapiRequirement() + api.provider() + THINGS, 'encryption.tf': ENCRYPTION };
    const workspace = ledger.workspace(engine, 'encrypted', files);
    const cli = ledger.cliIn(workspace);
    await cli.run(['apply', '-auto-approve', '-var=names=["a"]']);
    const hold = api.hold({ method: 'POST', skip: 1 });
    const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
    await hold.reached;
    killEverything(apply);
    expect(apply.stderr).toMatch(/cannot recover/);

    expect((await cli.attempt(['recover', '--force', '--yes'])).stderr).toMatch(/encrypted[^]*--dismiss/);
    const [run] = await runsOf(ledger, 'encrypted');
    const { calls } = await cli.json(['run', run.id]);
    expect(calls.filter(({ operation }: any) => operation === 'create')).toMatchObject([
      { status: 'succeeded', response: { id: 'object-2' } },
      { address: expect.stringContaining('restapi_object.thing') },
    ]);
    await cli.run(['recover', '--force', '--yes', '--dismiss']);
    expect(await cli.json(['doubts'])).toMatchObject([
      { cause: 'unsaved', objectId: 'object-2' },
      { cause: 'unanswered' },
    ]);
    expect((await cli.attempt(['doubts', 'dismiss', '--all', '--reason', 'r'])).stderr).toContain('--yes');
    expect(await cli.json(['doubts', 'dismiss', '--all', '--reason', 'imported', '--yes'])).toHaveLength(2);
    await workspace.run(['plan']);
  });
});
