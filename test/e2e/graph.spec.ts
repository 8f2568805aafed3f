import {
  describeEachEngine,
  Ledger,
  lockInfo,
  stateFixture,
  stateOf,
  type Workspace,
} from '../support/index.js';
import { stateText } from '../support/state-files.js';

const STACK = `
  provider "random" { alias = "eu" }
  resource "random_id" "root" {
    provider    = random.eu
    byte_length = 8
  }
  resource "terraform_data" "replaced" {
    count            = 2
    triggers_replace = random_id.root.hex
  }
  resource "terraform_data" "updated" { input = terraform_data.replaced[0].id }
  resource "terraform_data" "unrelated" {}
  module "app" {
    source   = "./app"
    for_each = toset(["a", "b.c"])
    seed     = random_id.root.hex
  }
  output "hex" { value = random_id.root.hex }
  output "unused" { value = "nobody reads this" }`;
const APP = `
  variable "seed" {}
  resource "terraform_data" "first" {
    triggers_replace = var.seed
    lifecycle { create_before_destroy = true }
  }`;

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

const cliOn = (state: string) => ledger.cli.with({ env: { TFLEDGER_STATE: state } });
const eventsOf = async (state: string, type: string) =>
  (await cliOn(state).json(['log'])).filter((event: any) => event.type === type);

async function plannedChanges(workspace: Workspace): Promise<any[]> {
  await workspace.run(['plan', '-out=plan']);
  const plan = JSON.parse((await workspace.run(['show', '-json', 'plan'])).stdout);
  return plan.resource_changes.filter(({ change }: any) => change.actions[0] !== 'no-op');
}

describeEachEngine('the graph of a real stack', (engine) => {
  const state = `stack/${engine}`;
  let workspace: Workspace;
  beforeAll(async () => {
    workspace = ledger.workspace(engine, state, { 'main.tf': STACK, 'app/main.tf': APP });
    await workspace.init();
    await workspace.apply();
  });

  it('taints so that the engine replaces, touching only what impact lists, in an order that fits', async () => {
    const cli = cliOn(state);
    await workspace.run(['plan', '-replace=terraform_data.unrelated', '-out=stale']);
    const impact = await cli.json(['taint', 'random_id.root', '--dry-run']);
    await cli.run(['taint', 'random_id.root', '--reason', 'leaked']);
    expect((await workspace.attempt(['apply', 'stale'])).stderr).toMatch(/stale/);

    const changes = await plannedChanges(workspace);
    expect(changes.find(({ address }) => address === 'random_id.root').action_reason).toBe(
      'replace_because_tainted',
    );
    expect(impact.map((object: any) => object.address).sort()).toEqual(
      changes.map(({ address }) => address).sort(),
    );
    for (const { address, change } of changes.filter((planned) => planned.change.actions.length === 2)) {
      const { createStep, destroyStep } = impact.find((object: any) => object.address === address);
      expect([address, createStep < destroyStep ? 'create' : 'delete']).toEqual([address, change.actions[0]]);
    }

    await cli.run(['untaint', 'random_id.root.tainted']);
    expect(await plannedChanges(workspace)).toEqual([]);
    await workspace.run(['taint', 'random_id.root']);
    const [ours, theirs] = await eventsOf(state, 'ResourceTainted');
    expect(ours.data.objects).toEqual([{ address: 'random_id.root' }]);
    expect(theirs.data.objects).toEqual(ours.data.objects);
    expect((await cli.json(['versions']))[1]).toMatchObject({ operation: 'taint', note: 'leaked' });
    await workspace.apply();
  });

  it('rolls back to a state that a real apply accepts', async () => {
    const cli = cliOn(state);
    const before = (await cli.json(['versions'])).at(-1);
    workspace.write({ 'main.tf': STACK.replace('"unrelated"', '"newer"') });
    await workspace.apply();

    const refused = await cli.attempt(['rollback', String(before.version)]);
    expect(refused).toMatchObject({ code: 1, stdout: expect.stringMatching(/newer +forgotten/) });
    const { changes } = await cli.json(['rollback', String(before.version), '--yes']);
    expect(changes).toEqual([
      { address: 'terraform_data.unrelated', effect: 'revived' },
      { address: 'terraform_data.newer', effect: 'forgotten' },
    ]);
    expect((await workspace.apply()).stdout).toContain('1 added, 0 changed, 1 destroyed');
  });

  it('holds a state by hand against the engine and against edits', async () => {
    const cli = cliOn(state);
    await cli.run(['lock', '--reason', 'freeze-until-monday']);
    expect(await cli.json(['locks'])).toMatchObject([
      { state, operation: 'manual', reason: 'freeze-until-monday', ageSeconds: expect.any(Number) },
    ]);
    expect((await workspace.attempt(['plan'])).stderr).toContain('freeze-until-monday');
    expect((await cli.attempt(['taint', 'random_id.root'])).stderr).toMatch(/locked[^]*tfledger unlock/);
    await cli.run(['unlock']);
    await workspace.run(['plan']);
  });

  it('filters by provider alias, and shows who consumes an output', async () => {
    const cli = cliOn(state);
    expect(await cli.json(['resources', '--provider', 'random.eu'])).toMatchObject([
      { address: 'random_id.root' },
    ]);
    const consumer = ledger.workspace(engine, `consumer/${engine}`, {
      'main.tf': `
        data "terraform_remote_state" "stack" {
          backend = "http"
          config  = { address = "${ledger.url}/state/${state}" }
        }
        resource "terraform_data" "copy" { input = data.terraform_remote_state.stack.outputs.hex }`,
    });
    await consumer.init();
    await consumer.apply();

    expect(await cli.json(['links'])).toEqual([
      {
        producer: state,
        consumer: `consumer/${engine}`,
        address: 'data.terraform_remote_state.stack',
        outputs: [
          { name: 'hex', usedBy: ['terraform_data.copy'] },
          { name: 'unused', usedBy: [] },
        ],
        dependants: ['terraform_data.copy'],
      },
    ]);
    expect((await cli.json(['graph'])).edges).toContainEqual({
      from: `state:consumer/${engine}`,
      to: `state:${state}`,
    });
    const { token } = await cli.json(['token', 'create', engine, '--role', 'reader', '--scope', 'stack/*']);
    expect(await cli.json(['links'], { env: { TFLEDGER_TOKEN: token } })).toEqual([]);

    consumer.write({ 'main.tf': '' });
    await consumer.apply();
    expect(await cli.json(['links', 'hex'])).toEqual([]);
    expect((await cliOn(`consumer/${engine}`).json(['graph', '--at', '1'])).edges).toContainEqual({
      from: 'data.terraform_remote_state.stack',
      to: `state:${state}`,
    });
  });
});

describe('stored states alone', () => {
  const post = async (path: string, body: object, token?: string) => {
    const response = await ledger.fetch(`/api/v1/states/${path}`, { body, token });
    return ((await response.json()) as any).code;
  };

  it('stores and draws a real cyclic state, and fails at once for an order', async () => {
    await ledger.writeState('cyclic', stateFixture('terraform-1.15-dependency-cycle'));
    const cycle = 'terraform_data.a -> terraform_data.b[1] -> terraform_data.a';
    const drawn = await cliOn('cyclic').run(['graph']);
    expect(drawn.stderr).toContain(cycle);
    expect(drawn.stdout).toBe(
      (await ledger.download('/api/v1/states/cyclic/graph/drawing?format=dot')).toString(),
    );
    expect((await cliOn('cyclic').run(['graph', '--format', 'mermaid'])).stdout).toMatch(/^flowchart/);
    const impact = await cliOn('cyclic').attempt(['impact', 'terraform_data.a']);
    expect(impact).toMatchObject({ code: 1, stderr: expect.stringContaining(cycle) });
  });

  it('rolls back with the current lineage and above the highest serial ever, changing no other byte', async () => {
    const first = stateText({ 'x.a': { attributes: { id: '1' } } }, { serial: 40, lineage: 'old' });
    await ledger.writeState('pushed', first);
    const lock = lockInfo('state-push');
    await ledger.download('/state/pushed', { method: 'LOCK', body: lock });
    const pushed = stateText({ 'x.a': { attributes: { id: '2' } } }, { serial: 3, lineage: 'new' });
    await ledger.download(`/state/pushed?ID=${lock.ID}`, { body: pushed });
    expect(await post('pushed/rollback', { version: 1 })).toBe('state_locked');
    expect((await cliOn('pushed').attempt(['unlock'])).stderr).toContain('--force');
    await cliOn('pushed').run(['unlock', '--force']);
    expect(await eventsOf('pushed', 'LockForced')).toHaveLength(1);

    expect(await post('pushed/rollback', { version: 1, expectedVersion: 1 })).toBe('state_changed');
    const { changes } = await cliOn('pushed').json(['rollback', '1', '--yes']);
    expect(changes.map((change: any) => change.effect)).toEqual(['forgotten', 'revived']);
    expect((await ledger.readState('pushed')).toString()).toBe(
      first.replace('40', '41').replace('"old"', '"new"'),
    );
  });

  it('rolls back from an opaque version, and says what the preview compares with', async () => {
    await ledger.writeState('spoilt', stateOf(1, { a: { id: 'a' } }));
    await ledger.writeState('spoilt', stateOf(2, { a: { id: 'a' }, b: { id: 'b' } }));
    await ledger.writeState('spoilt', '{"version": 4, "ser');
    const { stdout } = await cliOn('spoilt').run(['rollback', '1', '--yes']);
    expect(stdout).toMatch(/Version 3 is opaque.* version 2\b[^]*test_thing\.b +forgotten/);
    expect(String(await ledger.readState('spoilt'))).toBe(stateOf(3, { a: { id: 'a' } }));
  });

  it('brings a deleted state back by a rollback, and only so', async () => {
    const first = stateText({ 'x.a': { attributes: { id: '1' } } }, { serial: 4 });
    await ledger.writeState('deleted', first);
    await ledger.writeState('deleted', stateText({ 'x.b': { attributes: { id: '2' } } }, { serial: 7 }));
    await ledger.api('/states/deleted', { method: 'DELETE' });
    expect(await post('deleted/taint', { target: ['x.b'] })).toBe('state_deleted');

    expect(await cliOn('deleted').json(['rollback', '1', '--yes'])).toEqual({
      version: 3,
      changes: [{ address: 'x.a', effect: 'revived' }],
    });
    expect((await ledger.readState('deleted')).toString()).toBe(first.replace(/("serial": ?)4/, '$18'));
    expect((await ledger.api('/states')).items.map(({ name }: any) => name)).toContain('deleted');
  });

  it('suggests a provider for one that no object uses', async () => {
    await ledger.writeState('aliased', stateFixture('terraform-1.15-rich-tainted-deposed'));
    const list = (query: string) => ledger.api(`/states/aliased/resources?${query}`);
    await expect(list('provider=nul')).rejects.toThrow('Did you mean null');
    await expect(list('provider=kubernetes')).rejects.toThrow('unknown_provider');
    expect((await list('provider=null')).items).not.toEqual([]);
  });

  it('refuses what it cannot or must not edit, and changes nothing', async () => {
    await ledger.writeState('rich', stateFixture('terraform-1.15-rich-tainted-deposed'));
    await ledger.writeState('encrypted', stateFixture('tofu-1.11-encrypted-pbkdf2'));
    const { token } = await ledger.cli.json(['token', 'create', 'ci', '--role', 'planner']);

    expect(await post('rich/taint', { target: [] })).toBe('bad_request');
    expect(await post('rich/taint', { target: ['data.null_data_source.root'] })).toBe('not_taintable');
    expect(await post('rich/taint', { target: ['null_resource.cbd.deposed'] })).toBe('not_taintable');
    expect(await post('rich/taint', { target: ['null_resource.counted'] }, token)).toBe('forbidden');
    expect(await post('rich/rollback', { version: 9 })).toBe('unknown_version');
    expect(await post('rihc/lock', { reason: 'typo' })).toBe('unknown_state');
    expect(await post('encrypted/rollback', { version: 1 })).toBe('state_opaque');
    expect((await cliOn('encrypted').attempt(['taint', 'x.y'])).stderr).toContain('encrypted');
    expect((await cliOn('rich').attempt(['taint', 'null_resource.countd[1]'])).stderr).toContain(
      'null_resource.counted[1]',
    );
    expect((await cliOn('rich').attempt(['impact', 'module.outr'])).stderr).toContain(
      'Did you mean module.outer?',
    );
    expect(await cliOn('rich').json(['taint', 'null_resource.tainted'])).toEqual({ version: 1, objects: [] });
  });
});
