import { existsSync, readFileSync, readdirSync } from 'node:fs';
import {
  Ledger,
  restapiRequirement,
  RestApi,
  describeEachEngine,
  tempDir,
  waitFor,
} from '../support/index.js';
import { descendantsOf, isRunning } from '../support/process-tree.js';
import { callsOf, latestRun, runsOf } from '../support/recorded-runs.js';

const FILES = `variable "text" { default = "hello" }
resource "local_file" "a" {
  count    = 2
  filename = "a\${count.index}.txt"
  content  = var.text
}
output "text" { value = var.text }
`;

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('plan, apply and destroy', (engine) => {
  it('initialise, ask for approval and exit as the engine does', async () => {
    const state = `${engine}/approval`;
    const workspace = ledger.workspace(engine, state, { 'main.tf': FILES });
    const cli = ledger.cliIn(workspace);

    const refused = await cli.attempt(['apply'], { input: 'y\n' });
    expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining('Apply cancelled.') });
    expect(existsSync(workspace.path('a0.txt'))).toBe(false);

    const applied = await cli.run(['apply', '-var', 'text=hi there', '-parallelism=1'], { input: 'yes\n' });
    expect(applied.stdout).toMatch(
      /Plan: 2 to add[^]*Creation complete.*\(2\/2\)[^]*2 added[^]*text = "hi there"/,
    );
    expect(await latestRun(ledger, state)).toMatchObject({
      status: 'succeeded',
      approval: { how: 'prompt' },
      versions: [1],
      jobs: [{ engine: { name: engine }, args: expect.arrayContaining(['-var=text']) }],
    });

    const planned = await cli.attempt(['plan', '-detailed-exitcode', '-target=local_file.a[1]']);
    expect(planned.code).toBe(2);
    const plan = await latestRun(ledger, state);
    expect(plan.plan.targets).toEqual(['local_file.a[1]']);
    expect((await callsOf(ledger, plan, 'read')).map(({ address }) => address)).toEqual(['local_file.a[1]']);

    expect((await cli.run(['destroy', '--yes'])).stdout).toContain(
      'Destroy complete! Resources: 2 destroyed.',
    );
    const statuses = (await runsOf(ledger, state)).map(({ status }) => status);
    expect(statuses).toEqual(['succeeded', 'succeeded', 'succeeded', 'cancelled']);
  });

  it('make one run of a plan saved in one job and applied in another', async () => {
    const state = `${engine}/saved`;
    const planner = ledger.workspace(engine, state, { 'main.tf': FILES });
    await ledger
      .cliIn(planner)
      .run(['plan', '-out', 'saved.plan'], { env: { CI_JOB_URL: 'https://ci.example/1' } });
    expect((await latestRun(ledger, state)).status).toBe('planned');

    const applier = ledger.workspace(engine, state, { 'main.tf': FILES });
    for (const name of ['saved.plan', '.terraform.lock.hcl'])
      applier.write({ [name]: readFileSync(planner.path(name)) });
    const elsewhere = await ledger
      .cliIn(applier)
      .attempt(['apply', '--state', `${state}-other`, 'saved.plan']);
    expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining(state) });
    expect(existsSync(applier.path('a0.txt'))).toBe(false);

    await ledger.cliIn(applier).run(['apply', 'saved.plan']);
    expect(applier.read('a1.txt')).toBe('hello');
    expect(await runsOf(ledger, state)).toHaveLength(1);
    expect(await latestRun(ledger, state)).toMatchObject({
      status: 'succeeded',
      approval: { how: 'saved-plan' },
      jobs: [{ ciUrl: 'https://ci.example/1' }, {}],
    });
  });

  it.each([
    ['SIGINT', 'stop gracefully'],
    ['SIGKILL', 'leave nothing behind'],
  ] as const)('on %s, %s', async (signal, _behaviour) => {
    const [api, state, temporary] = [await RestApi.start(), `${engine}/${signal}`, tempDir('tmp')];
    const workspace = ledger.workspace(engine, state, {
      'main.tf': `${restapiRequirement()}${api.provider()}resource "restapi_object" "a" {
        count = 5
        path  = "/things"
        data  = "{}"
      }`,
    });
    const hold = api.hold({ method: 'POST', skip: 1 });
    const command = ledger
      .cliIn(workspace)
      .spawn(['apply', '-auto-approve', '-parallelism=1'], { env: { TMPDIR: temporary } });
    await hold.reached;
    const children = descendantsOf(command.pid);
    expect(children.map(({ name }) => name)).toEqual(
      expect.arrayContaining([engine, expect.stringMatching(/^terraform-prov/)]),
    );

    // To the whole group, as a terminal sends it; and then as a CI runner follows it up.
    process.kill(-command.pid, signal);
    if (signal === 'SIGINT') {
      await command.waitForOutput(/Interrupt received|Stopping operation/);
      command.child.kill('SIGTERM');
      hold.release();
      expect((await command.finished).code).toBe(1);
      expect(await latestRun(ledger, state)).toMatchObject({
        status: 'cancelled',
        holdsLock: false,
      });
      expect((await ledger.readState(state)).toString()).toContain('object-1');
      expect(api.requestsOf('POST')).toHaveLength(2);
    }
    await waitFor('every process to end', () => !children.some(({ pid }) => isRunning(pid)));
    expect(readdirSync(temporary)).toEqual([]);
  });
});
