import { cpSync, renameSync, rmSync, statSync } from 'node:fs';
import { LedgerClient } from '#client';
import {
  CLI_PATH,
  describeWithTools,
  HTTP_BACKEND,
  Ledger,
  Program,
  RestApi,
  stateOf,
  tempDir,
  Workspace,
} from '../support/index.js';
import { killEverything, stoppedRun } from '../support/kills.js';
import { killedApply, mirroredSite, things } from '../support/mirrored-runs.js';
import { BACKEND_SECRET, OTHER_BACKENDS, startHttp } from '../support/other-backends.js';
import { decryptEverything } from '../support/stored-payloads.js';
import { inTerminal } from '../support/terminal.js';

const DATA = 'resource "terraform_data" "a" { input = "clear-canary-51d0" }';

describeWithTools(['terraform', 'tofu'], 'a state has one home', () => {
  it('refuses to mix states, and says how to go on', async () => {
    const ledger = await Ledger.start();
    await ledger.writeState('hosted', stateOf(1, {}));
    const [first, second] = [1, 2].map(() =>
      ledger.cliIn(new Workspace('terraform', { files: { 'main.tf': DATA } })),
    );
    const refusal = async (cli: typeof first, ...args: string[]) =>
      (await cli!.attempt(['plan', ...args])).stderr;

    expect(await refusal(first)).toMatch(/has no name yet[^]*--state NAME/);
    expect(await refusal(first, '--state', 'hosted')).toMatch(/hosted is kept in tfledger[^]*another name/);
    await first!.run(['apply', '-auto-approve', '--state', 'one']);
    expect(await refusal(first, '--state', 'two')).toMatch(/is mirrored as one[^]*Leave the name out/);
    expect(await refusal(second, '--state', 'one')).toMatch(/one has the history of file:[^]*another name/);

    const hosted = ledger.workspace('terraform', 'one', { 'main.tf': DATA });
    expect((await hosted.attempt(['init'])).code).toBe(1);
    expect((await ledger.fetch('/state/one', { body: stateOf(9, {}) })).status).toBe(409);
    expect(await ledger.cli.json(['rejected', '--state', 'one'])).toMatchObject([{ reason: 'mirrored' }]);
    expect((await ledger.cli.attempt(['taint', 'terraform_data.a', '--state', 'one'])).stderr).toContain(
      'only the engine can write',
    );
    expect(await ledger.cli.json(['states'])).toMatchObject([
      { name: 'hosted' },
      { name: 'one', version: 1, mirror: {} },
    ]);
  });

  it('does not copy a state to a name that a limited token chose, until that is accepted', async () => {
    const ledger = await Ledger.start();
    const { token } = await ledger.api('/tokens', { body: { name: 'dev', role: 'planner', scope: 'dev/*' } });
    const workspace = new Workspace('terraform', { files: { 'main.tf': DATA } });
    await workspace.apply();
    const location = `file://${workspace.path('terraform.tfstate')}`;
    await ledger.api('/states/dev%2Fx/mirror', { token, body: { location } });
    const cli = ledger.cliIn(workspace);
    for (const args of [['plan'], ['taint', 'terraform_data.a'], ['mirror', '.']])
      expect((await cli.attempt(args)).output).toContain('A token with the scope dev/* has named');
    expect(await ledger.api(`/mirror?location=${location}`)).toMatchObject({ state: 'dev/x', version: 0 });

    await cli.run(['plan', '--state', 'dev/x']);
    await cli.run(['plan']);
  });

  it("does not send the ledger's token to an address that only init is given", async () => {
    const [ledger, other] = await Promise.all([Ledger.start(), RestApi.start()]);
    const workspace = new Workspace('terraform', { files: { 'main.tf': DATA, 'backend.tf': HTTP_BACKEND } });
    const env = { TF_CLI_ARGS_init: `-backend-config=address=${other.url}/things/state` };
    await ledger.cliIn(workspace).attempt(['plan', '--state', 'x'], { env });
    expect(other.requests.length).toBeGreaterThan(0);
    expect(other.requests.flatMap(({ headers }) => headers.authorization ?? [])).toEqual([]);
  });

  it('applies nothing to a backend that the state has left while the plan waited', async () => {
    const { api, cli } = await mirroredSite('terraform', await startHttp(), 1);
    await cli.run(['apply', '-auto-approve']);
    const destroy = cli.spawn(['destroy'], { input: null });
    await destroy.waitForOutput(/Enter a value/);
    await cli.run(['migrate', '--yes']);
    destroy.child.stdin!.end('yes\n');
    expect(await destroy.finished).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has moved from'),
    });
    expect(api.objects.size).toBe(1);
    expect(await cli.json(['runs'])).toMatchObject([{ needsRecovery: false }, {}]);
  });

  it('resumes a run in its own workspace only', async () => {
    const { api, workspace, cli, run } = await killedApply('terraform', await OTHER_BACKENDS.local.start());
    await workspace.run(['workspace', 'new', 'prod']);
    expect((await cli.attempt(['resume', run.id, '--yes'])).stderr).toContain('not where pay lives');
    expect([api.objects.size, (await cli.json(['states'])).length]).toEqual([2, 1]);
  });

  it('does not create a ledger unasked', async () => {
    const workspace = new Workspace('terraform', { files: { 'main.tf': DATA } });
    const cli = (await Ledger.start())
      .cliIn(workspace)
      .with({ env: { TFLEDGER_URL: undefined, TFLEDGER_TOKEN: undefined } });
    expect((await cli.attempt(['apply', '-auto-approve', '--state', 'x'])).stderr).toContain(
      'there is no ledger',
    );
  });

  it('names a hosted state by its address', async () => {
    const ledger = await Ledger.start();
    const block = HTTP_BACKEND.replace('{}', `{\n address = "${ledger.url}/state/by/address"\n}`);
    await ledger
      .cliIn(new Workspace('terraform', { files: { 'main.tf': DATA + '\n' + block } }))
      .run(['apply', '-auto-approve']);
    expect(await ledger.cli.json(['states'])).toEqual([
      expect.not.objectContaining({ mirror: expect.anything() }),
    ]);
    expect(await ledger.cli.json(['versions', '--state', 'by/address'])).toHaveLength(1);
  });
});

describeWithTools(['terraform', 'tofu'], 'what another backend really holds', () => {
  it('does not take a write for saved that the backend dropped', async () => {
    const backend = await startHttp();
    const { api, cli, heldIds } = await mirroredSite('terraform', backend);
    backend.dropsWrites = true;
    expect((await cli.run(['apply', '-auto-approve'])).stderr).toContain('tfledger recover');
    expect((await cli.json(['runs']))[0]).toMatchObject({ needsRecovery: true, versions: [] });
    expect((await cli.attempt(['recover', '--yes'])).stderr).toContain('does not hold what was pushed');

    backend.dropsWrites = false;
    await cli.run(['recover', '--yes']);
    expect(await heldIds()).toEqual([...api.objects.keys()].sort());
  });

  it('merges onto a write that came after the kill, and does not credit it to the run', async () => {
    const { api, workspace, cli, run, held } = await killedApply('tofu', await OTHER_BACKENDS.local.start());
    workspace.write({ 'other.tf': DATA });
    await workspace.apply('-target=terraform_data.a');
    await cli.run(['recover', '--yes']);
    expect((await held()).resources.map(({ instances }: any) => instances.length)).toEqual([
      api.objects.size,
      1,
    ]);
    expect(await cli.json(['versions'])).toMatchObject([
      { actor: '(outside write)' },
      { event: 'StateRecovered', runId: run.id },
    ]);
  });

  it("keeps a colleague's later change to the very objects that a dead run updated", async () => {
    const site = await mirroredSite('terraform', await OTHER_BACKENDS.local.start());
    const { ledger, api, workspace, cli, held } = site;
    await workspace.apply();
    workspace.write({ 'main.tf': things(api, 2, 'two') });
    const hold = api.hold({ method: 'PUT', skip: 1, times: 1 });
    const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
    await hold.reached;
    killEverything(apply);
    hold.release();
    await stoppedRun(ledger, 'pay');
    workspace.write({ 'main.tf': things(api, 2, 'hotfix') });
    await workspace.apply();
    const fixed = await held();
    await cli.run(['recover', '--yes']);
    expect(await held()).toEqual(fixed);
    expect(await cli.json(['versions'])).toMatchObject(Array(2).fill({ actor: '(outside write)' }));
  });

  it('gives each staged edit its own file, and none once the backend has been written', async () => {
    const { ledger, workspace, cli } = await mirroredSite('terraform', await OTHER_BACKENDS.local.start());
    await cli.run(['apply', '-auto-approve']);
    const client = new LedgerClient({ url: ledger.url, token: ledger.token });
    const stage = async (index: number) =>
      (await client.edits.taint('pay', { target: [`restapi_object.thing[${index}]`], stage: true })).staged!;
    const [first, second] = [await stage(0), await stage(1)];
    workspace.write({ first: Buffer.from(await client.mirrors.exportStaged('pay', first)).toString() });
    await workspace.run(['state', 'push', 'first']);
    await cli.run(['plan']);
    expect(await cli.json(['resources'])).toMatchObject([{ tainted: true }, { tainted: false }]);
    expect(await cli.json(['versions'])).toMatchObject([{}, { operation: 'taint' }]);
    await expect(client.mirrors.exportStaged('pay', second)).rejects.toMatchObject({
      code: 'nothing_staged',
    });
  });

  it('pushes nothing over a state that was emptied while it asked', async () => {
    const { workspace, cli, heldIds } = await mirroredSite('terraform', await OTHER_BACKENDS.local.start());
    await cli.run(['apply', '-auto-approve']);
    await cli.run(['taint', 'restapi_object.thing[0]']);
    const shell = new Program(['env'], { cwd: workspace.dir, env: cli.env });
    const { command: rollback } = inTerminal(shell, [process.execPath, CLI_PATH, 'rollback', '1']);
    await rollback.waitForOutput(/\[y\/N\]/);
    await workspace.run(['destroy', '-auto-approve']);
    rollback.child.stdin!.end('y\n');
    expect(await rollback.finished).toMatchObject({
      code: 1,
      output: expect.stringContaining('has changed since'),
    });
    expect(await heldIds()).toEqual([]);
  });

  it("leaves a lock that is not the dead run's", async () => {
    const backend = await startHttp();
    const { api, workspace, cli } = await killedApply('terraform', backend);
    await workspace.run(['force-unlock', '-force', 'any']);
    const hold = api.hold({ method: 'POST' });
    workspace.spawn(['apply', '-auto-approve']);
    await hold.reached;
    expect((await cli.attempt(['recover', '--yes'])).stderr).toContain("cannot be shown to be this run's");
    expect([await backend.isLocked!('pay'), await backend.read('pay')]).toEqual([true, undefined]);
  });

  it('refuses to recover a run that lives, even by force', async () => {
    const { api, cli } = await mirroredSite('terraform', await startHttp());
    const hold = api.hold({ method: 'POST' });
    const apply = cli.spawn(['apply', '-auto-approve']);
    await hold.reached;
    const [recovery, second] = await Promise.all([
      cli.attempt(['recover', '--yes', '--force']),
      cli.attempt(['apply', '-auto-approve']),
    ]);
    expect(recovery.stderr).toContain('The run is alive');
    expect(second.stderr).toContain('is applying to pay');
    const waiting = cli.spawn(['apply', '-auto-approve', '-lock-timeout=2m']);
    await waiting.waitForOutput(/Waiting for run/);
    hold.release();
    expect([(await apply.finished).code, (await waiting.finished).code]).toEqual([0, 0]);
    expect(api.objects.size).toBe(2);
  });

  it('writes a file elsewhere, which the plain engine can push', async () => {
    const { ledger, api, workspace, cli, run, heldIds } = await killedApply('terraform', await startHttp());
    const away = `${workspace.dir}-away`;
    renameSync(workspace.dir, away);
    const { file, staged } = await ledger.cli
      .json(['recover', run.id, '--yes'])
      .finally(() => renameSync(away, workspace.dir));
    expect([staged, statSync(file).mode & 0o777]).toEqual([expect.any(String), 0o600]);
    await workspace.run(['force-unlock', '-force', 'any']);
    await workspace.run(['state', 'push', file]);
    expect(await heldIds()).toEqual([...api.objects.keys()].sort());
    await cli.run(['plan']);
    expect(await cli.json(['run', run.id])).toMatchObject({ status: 'recovered', needsRecovery: false });
  });

  it('forgets and rolls back through the engine', async () => {
    const { api, workspace, cli, heldIds } = await mirroredSite('terraform', await startHttp(), 3);
    const hold = api.hold({ method: 'POST', skip: 2, afterEffect: true });
    const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
    await hold.reached;
    killEverything(apply);
    const { version, inDoubt } = await cli.json(['recover', '--yes', '--force']);
    expect(inDoubt).toHaveLength(1);
    const recovered = await heldIds();

    workspace.write({ 'main.tf': things(api, 0) });
    await cli.run(['plan']);
    await cli.run(['orphans', 'remove', '--forget', '--yes']);
    expect([await heldIds(), api.objects.size]).toEqual([[], 3]);
    await cli.run(['rollback', String(version), '--yes']);
    expect(await heldIds()).toEqual(recovered);
  });

  it.each(['terraform', 'tofu'] as const)(
    'applies a saved plan in a job that has only the providers (%s)',
    async (engine) => {
      const { workspace, cli, held } = await mirroredSite(engine, await startHttp());
      await cli.run(['plan', '-out=saved.plan']);
      const job = tempDir('job');
      for (const name of ['saved.plan', '.terraform', '.terraform.lock.hcl'])
        cpSync(workspace.path(name), `${job}/${name}`, { recursive: true });
      rmSync(`${job}/.terraform/terraform.tfstate`);
      await cli.run(['apply', 'saved.plan'], { cwd: job });
      expect((await cli.json(['runs']))[0]).toMatchObject({ needsRecovery: false, versions: [1] });
      expect(JSON.parse((await cli.run(['export'])).stdout)).toEqual(await held());
    },
  );
});

describeWithTools(['tofu'], 'secrets of another backend', () => {
  it('copies an encrypted state only on request', async () => {
    const ledger = await Ledger.start();
    const encryption = `terraform {
      encryption {
        key_provider "pbkdf2" "k" { passphrase = "a passphrase that is long enough" }
        method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
        state { method = method.aes_gcm.m }
      }
    }`;
    const workspace = new Workspace('tofu', { files: { 'main.tf': DATA, 'encryption.tf': encryption } });
    const cli = ledger.cliIn(workspace).with({ env: { TFLEDGER_STATE: 'sealed' } });
    expect((await cli.run(['apply', '-auto-approve'])).stderr).toContain('TFLEDGER_COPY_ENCRYPTED=1');
    expect(await cli.json(['runs'])).toMatchObject([{ status: 'succeeded', needsRecovery: false }]);
    expect(await cli.json(['versions'])).toEqual([]);
    expect((await cli.attempt(['taint', 'terraform_data.a'])).stderr).toContain('no copy to edit');
    await cli.run(['plan']);
    const { lineage } = JSON.parse(workspace.read('terraform.tfstate'));
    expect(await decryptEverything(ledger)).not.toContain(lineage);
    await ledger.restart();

    await cli.run(['taint', 'terraform_data.a'], { env: { TFLEDGER_COPY_ENCRYPTED: '1' } });
    expect(await cli.json(['resources'])).toMatchObject([{ tainted: true }]);
    expect(workspace.read('terraform.tfstate')).not.toContain('clear-canary');
  });

  it('stores no credential that the backend takes from a variable', async () => {
    const [ledger, backend] = await Promise.all([Ledger.start(), startHttp()]);
    const block = (await backend.block('pay')).replace(`"${BACKEND_SECRET}"`, 'var.password');
    const files = { 'backend.tf': `${block}variable "password" {}`, 'main.tf': DATA };
    const cli = ledger.cliIn(new Workspace('tofu', { files }));
    await cli.run(['apply', '-auto-approve', '--state', 'pay', `-var=password=${BACKEND_SECRET}`]);
    const [run] = await cli.json(['runs', '--state', 'pay']);
    expect(await cli.json(['replay', run.id])).toMatchObject({ reproduced: true });
    expect(await decryptEverything(ledger)).not.toContain(BACKEND_SECRET);
  });
});
