import { killEngine, killEverything, SHORT_LEASE, stoppedRun } from './kills.js';
import { Ledger } from './ledger.js';
import { BACKEND_SECRET, OTHER_BACKENDS, type OtherBackend } from './other-backends.js';
import { RestApi, restapiRequirement } from './rest-api.js';
import { decryptEverything } from './stored-payloads.js';
import { describeWithTools } from './suites.js';
import { Workspace, type Engine } from './workspace.js';

export const things = (
  api: RestApi,
  count: number,
  label = 'one',
) => `${restapiRequirement()}${api.provider()}
  resource "restapi_object" "thing" {
    count                   = ${count}
    path                    = "/things"
    data                    = jsonencode({ n = count.index, label = "${label}", workspace = terraform.workspace })
    ignore_server_additions = true
  }`;

/** A directory on another backend, which the plain engine has initialised. Its state is `pay`. */
export async function mirroredSite(engine: Engine, backend: OtherBackend, count = 2) {
  const [ledger, api] = await Promise.all([Ledger.start(SHORT_LEASE), RestApi.start()]);
  const files = { 'backend.tf': await backend.block('pay'), 'main.tf': things(api, count) };
  const workspace = new Workspace(engine, { files, env: backend.env });
  await workspace.init();
  const cli = ledger.cliIn(workspace).with({ env: { TFLEDGER_STATE: 'pay' } });
  const held = async (name?: string) => JSON.parse((await backend.read('pay', name))!);
  const heldIds = async () =>
    (await held()).resources
      .flatMap(({ instances }: any) => instances.map(({ attributes }: any) => attributes.id))
      .sort();
  return { ledger, api, workspace, cli, held, heldIds };
}

/** What holds on every backend. */
export function describeRunsOn(name: keyof typeof OTHER_BACKENDS, engine: Engine): void {
  const { programs, start } = OTHER_BACKENDS[name];
  describeWithTools([engine, ...programs], `recorded runs on ${name} (${engine})`, () => {
    it("tells its own writes from others', edits through the engine, replays offline, and stores no credential", async () => {
      const backend: OtherBackend = await start();
      const { ledger, api, workspace, cli, held } = await mirroredSite(engine, backend);
      await workspace.apply();
      workspace.write({ 'main.tf': things(api, 2, 'two') });
      await cli.run(['plan', '-out=saved.plan']);
      // From here on the location gives the name.
      const unnamed = cli.with({ env: { TFLEDGER_STATE: undefined } });
      await unnamed.run(['apply', 'saved.plan']);
      const [run] = await unnamed.json(['runs']);
      expect(run).toMatchObject({ status: 'succeeded', needsRecovery: false, versions: [2] });
      expect(JSON.parse((await unnamed.run(['export'])).stdout)).toEqual(await held());

      await workspace.run(['taint', 'restapi_object.thing[0]']);
      expect((await unnamed.run(['untaint', 'restapi_object.thing[0]'])).stderr).toContain(
        'was written outside tfledger',
      );
      expect((await held()).resources[0].instances[0].status).toBeUndefined();
      expect(await unnamed.json(['versions'])).toMatchObject([
        { actor: '(outside write)', copied: { by: 'admin', timeKnown: false } },
        { actor: 'admin', operation: 'apply', runId: run.id },
        { actor: '(outside write)' },
        { actor: 'admin', operation: 'untaint', serial: (await held()).serial },
      ]);

      api.objects.set([...api.objects.keys()][0]!, { ...[...api.objects.values()][0], label: 'by hand' });
      expect((await unnamed.attempt(['drift', 'check'])).stdout).toContain('"two" -> "by hand"');

      const before = await backend.read('pay');
      expect(await cli.json(['replay', run.id])).toMatchObject({ reproduced: true });
      expect(await backend.read('pay')).toBe(before);
      expect(await decryptEverything(ledger)).not.toContain(BACKEND_SECRET);
    });

    it('recovers a killed apply into the backend, frees its lock, and resumes it', async () => {
      const backend: OtherBackend = await start();
      const { ledger, api, cli, heldIds } = await mirroredSite(engine, backend, 4);
      const hold = api.hold({ method: 'POST', skip: 2 });
      const apply = cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
      await hold.reached;
      expect((await cli.attempt(['recover', '--yes'])).stderr).toContain('may still be alive');
      killEngine(apply);
      hold.release();
      await apply.finished;
      const { id } = await stoppedRun(ledger, 'pay');
      expect((await cli.attempt(['apply', '-auto-approve'])).stderr).toContain(`tfledger recover ${id}`);
      expect(await backend.isLocked?.('pay')).toBe(backend.isLocked && true);

      const report = await cli.json(['recover', '--yes']);
      expect(report).toMatchObject({
        status: 'recovered',
        unlocks: backend.isLocked !== undefined,
        inDoubt: [],
      });
      expect(await heldIds()).toEqual([...api.objects.keys()].sort());
      expect(await backend.isLocked?.('pay')).toBeFalsy();
      expect((await cli.json(['versions'])).at(-1)).toMatchObject({
        event: 'StateRecovered',
        runId: id,
        version: report.version,
      });

      await cli.run(['resume', id, '--yes']);
      expect(api.requestsOf('POST')).toHaveLength(4);
      expect(await heldIds()).toEqual([...api.objects.keys()].sort());
    });

    if (name === 'http') return;
    it('keeps workspaces apart, and replays one under its name', async () => {
      const backend: OtherBackend = await start();
      const { workspace, cli, held } = await mirroredSite(engine, backend, 1);
      await cli.run(['apply', '-auto-approve']);
      await workspace.run(['workspace', 'new', 'prod']);
      await cli.run(['apply', '-auto-approve']);
      expect((await cli.json(['states'])).map(({ name }: any) => name)).toEqual(['pay', 'pay@prod']);
      expect(JSON.parse((await cli.run(['export'])).stdout)).toEqual(await held('prod'));
      expect(JSON.parse((await cli.run(['export', '--state', 'pay'])).stdout)).toEqual(await held());

      const [run] = await cli.json(['runs']);
      expect(run.state).toBe('pay@prod');
      expect(await cli.json(['replay', run.id])).toMatchObject({ reproduced: true, approximate: false });
    });
  });
}

/** Kills an apply of four objects, with all its processes, while the third is being created. */
export async function killedApply(engine: Engine, backend: OtherBackend) {
  const site = await mirroredSite(engine, backend, 4);
  const hold = site.api.hold({ method: 'POST', skip: 2, times: 1 });
  const apply = site.cli.spawn(['apply', '-auto-approve', '-parallelism=1']);
  await hold.reached;
  killEverything(apply);
  return { ...site, run: await stoppedRun(site.ledger, 'pay') };
}
