import {
  describeEachEngine,
  type Engine,
  Ledger,
  RestApi,
  restapiRequirement,
  stateOf,
} from '../support/index.js';

const APPLY = ['apply', '-auto-approve'];
const THING = 'resource "restapi_object" "a" {\n path = "/things"\n data = jsonencode({ size = 1 })\n}';

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

/** An apply that holds the lock in the middle of a create, and a second checkout of the same configuration. */
async function applyInProgress(engine: Engine, name: string) {
  const api = await RestApi.start();
  const files = { 'main.tf': restapiRequirement() + api.provider() + THING };
  const state = `${engine}/${name}`;
  const [first, second] = [ledger.workspace(engine, state, files), ledger.workspace(engine, state, files)];
  await first.init();
  await second.init();
  const hold = api.hold({ method: 'POST', times: 1 });
  const running = first.spawn(APPLY);
  await hold.reached;
  return { api, hold, running, first, second, cli: ledger.cliIn(first) };
}

const lockIdIn = (output: string) => /ID:\s+(\S+)/.exec(output)![1]!;

describeEachEngine('locking', (engine) => {
  it('lets one of two racing applies through, and tells the other who holds the lock', async () => {
    const { api, hold, running, second, cli } = await applyInProgress(engine, 'race');

    const refused = await second.attempt(APPLY);
    expect(refused.code).toBe(1);
    expect(refused.output).toMatch(/Operation:\s+OperationTypeApply/);
    expect(refused.output).toMatch(/Who:\s+admin \(\S+@\S+\)/);

    const patient = second.spawn([...APPLY, '-lock-timeout=2m']);
    await patient.waitForOutput(/Acquiring state lock/);
    hold.release();
    expect((await running.finished).code).toBe(0);
    expect((await patient.finished).output).toContain('0 added');
    expect(api.objects.size).toBe(1);
    expect(await cli.json(['resources'])).toMatchObject([{ address: 'restapi_object.a' }]);
  });

  it('frees the lock of a killed apply with force-unlock', async () => {
    const { running, second } = await applyInProgress(engine, 'killed');
    await running.killGroup();

    const refused = await second.attempt(['plan']);
    await second.run(['force-unlock', '-force', lockIdIn(refused.output)]);
    await second.apply();

    const types = await ledger.eventTypes(`${engine}/killed`);
    expect(types).toEqual(['LockAcquired', 'LockForced', 'LockAcquired', 'StateWritten', 'LockReleased']);
  });

  /** Forces the lock of an apply in progress, applies from the second checkout, and lets the first go on. */
  async function overtake({ hold, running, second }: Awaited<ReturnType<typeof applyInProgress>>) {
    await second.run(['force-unlock', '-force', lockIdIn((await second.attempt(['plan'])).output)]);
    await second.apply();
    hold.release();
    expect((await running.finished).code).toBe(1);
  }

  it('refuses, and keeps, the write of an apply whose lock was forced', async () => {
    await ledger.writeState(`${engine}/forced`, stateOf(1, {}));
    const race = await applyInProgress(engine, 'forced');
    await overtake(race);
    expect((await race.cli.run(['export'])).stdout).toContain('object-1');
    expect((await race.cli.run(['export', '--rejected', '1'])).stdout).toContain('object-2');
  });

  // Here the engine reads the state again before its first write, and posts that in place of its own.
  it('does not let an overtaken first apply believe that it was saved', async () => {
    const race = await applyInProgress(engine, 'first');
    await overtake(race);
    expect((await race.cli.run(['export'])).stdout).toContain('object-1');
    expect(race.first.read('errored.tfstate')).toContain('object-2');
  });

  it('takes -lock=false when nobody holds the lock, and keeps it aside when somebody does', async () => {
    const { hold, running, second, cli } = await applyInProgress(engine, 'unlocked');
    expect((await second.attempt([...APPLY, '-lock=false'])).code).toBe(1);
    expect((await cli.run(['export', '--rejected', '1'])).stdout).toContain('object-1');
    hold.release();
    expect((await running.finished).code).toBe(0);

    await second.run(['destroy', '-auto-approve', '-lock=false']);
    expect(await cli.json(['resources'])).toEqual([]);
  });
});
