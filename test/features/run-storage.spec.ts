// How a run's plan, records and head are stored.
import { adminOperations, recordingOperations, runOperations, stateOperations } from '#contract';
import { runsOf } from '#features/runs';
import { engineOperations, stateHead } from '#features/states';
import { runAggregate } from '../../libs/features/runs/domain/head.js';
import { ADMIN, InProcessLedger } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

let site: InProcessLedger;
beforeEach(async () => {
  site = await InProcessLedger.open();
  await site.write('app', stateText({}));
});

const READ = {
  type: 'CallSucceeded',
  call: 1,
  object: { value: { id: 'x'.repeat(2000) }, schemaVersion: 0 },
};

async function start(state = 'app') {
  const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [] };
  const { id } = await site.ask(recordingOperations.startRun, { state, command: 'apply', context });
  const caller = { ...ADMIN, runId: id, runState: state };
  const sendFrom = (first: number, ...records: object[]) => {
    const file = Buffer.from(JSON.stringify({ first, records: records.map((one) => ({ at: 1, ...one })) }));
    return site.ask(recordingOperations.appendRecords, { id, file }, caller);
  };
  const load = () => runsOf(site.ledger).load(id);
  const send = async (...records: object[]) => sendFrom((await load()).head.records, ...records);
  const upload = async (value: string, timestamp: string) => {
    const plan = {
      format_version: '1.2',
      variables: { a: { value, timestamp: value } },
      timestamp,
      errored: false,
    };
    const file = Buffer.from(JSON.stringify(plan));
    await site.ask(recordingOperations.storeArtifact, { id, kind: 'plan-json', file }, caller);
    return (await load()).head.artifacts['plan-json']!;
  };
  const batches = async () =>
    (await site.events(`run-${id}`)).flatMap(({ type, data }) =>
      type === 'RecordsStored' ? [data as any] : [],
    );
  return { id, caller, load, send, sendFrom, upload, batches };
}

describe('a stored plan', () => {
  it('is the same object, and is not read, when only its timestamp differs', async () => {
    const first = await (await start()).upload('one', '2026');
    const again = await (await start()).upload('one', '2027');
    const other = await (await start()).upload('two', '2026');
    const elsewhere = await (await start('other')).upload('one', '2026');
    const runs = runsOf((await InProcessLedger.open(site)).ledger);
    const plan = await runs.plan(first);
    expect(await runs.plan({ ...again, recipe: [999] })).toBe(plan);
    expect((await runs.plan(other)).variables).toMatchObject([{ value: 'two' }]);
    expect(elsewhere.fingerprint).not.toBe(first.fingerprint);
  });

  it("hides each run's own secrets, though the runs have the same plan", async () => {
    for (const secret of ['first-Zq81-long-secret', 'other-Kd72-long-secret']) {
      const run = await start();
      await run.upload('one', '2026');
      await run.send(
        { ...READ, object: { value: { key: secret }, sensitive: [['key']], schemaVersion: 0 } },
        { type: 'EngineDiagnosed', diagnostic: { severity: 'error', summary: `Refused ${secret}` } },
      );
      const shown = await site.ask(runOperations.showRun, { id: run.id });
      expect(JSON.stringify(shown)).toContain('Refused (sensitive)');
    }
  });

  it('is erased by a purge, with the records, and nothing is shared with later runs', async () => {
    const run = await start();
    const plan = await run.upload('one', '2026');
    await run.send(READ, { type: 'RunFinished', outcome: 'cancelled', exitCode: 1 });
    const [batch] = await run.batches();
    await runsOf(site.ledger).plan(plan);
    await site.ask(stateOperations.deleteState, { state: 'app' });
    await site.ask(adminOperations.purgeState, { state: 'app' });

    const runs = runsOf(site.ledger);
    await expect(runs.plan(plan)).rejects.toMatchObject({ code: 'key_destroyed' });
    await expect(runs.batch(batch)).rejects.toMatchObject({ code: 'key_destroyed' });
    const later = await (await start()).upload('one', '2026');
    expect((await runs.plan(later)).variables).toMatchObject([{ value: 'one' }]);
  });
});

describe('a batch', () => {
  it('is shared while planning, and travels in its event from the start of the apply', async () => {
    const run = await start();
    await run.send(READ);
    await run.send({ ...READ, at: 1.5 });
    await run.send(READ, { type: 'ApplyStarted' });
    await run.send(READ);
    expect((await run.batches()).map(({ payload }) => 'recipe' in payload)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  it('adds only the records that are new', async () => {
    const run = await start();
    await run.send(READ);
    await run.sendFrom(0, READ, { ...READ, call: 2 });
    const { records } = await runsOf(site.ledger).history(await run.load());
    expect(records).toMatchObject([{ call: 1 }, { call: 2 }]);
  });

  it('says whether it declares rules', async () => {
    const run = await start();
    await run.send({ type: 'RulesDeclared', rules: [] });
    await run.send(READ);
    expect(await run.batches()).toMatchObject([{ declaresRules: true }, { declaresRules: false }]);
  });
});

describe("a recorded plan's lock", () => {
  const lock = { id: 'one', operation: 'OperationTypePlan', who: 'ci@host', engineVersion: '1.11.5' };

  it('leaves no trace in the past locks, and its repeated UNLOCK is harmless', async () => {
    const { caller } = await start();
    const unlock = () =>
      site.ask(engineOperations.unlock, { state: 'app', lockId: 'one', force: false }, caller);
    await site.ask(engineOperations.lock, { state: 'app', lock }, caller);
    await unlock();
    await site.ask(engineOperations.lock, { state: 'app', lock: { ...lock, id: 'two' } });
    await unlock();
    expect(await stateHead(site.ledger, 'app')).toMatchObject({
      lock: { id: 'two' },
      pastLocks: [expect.anything()],
    });
  });
});

describe('a packed event', () => {
  const record = (data: string): any => ({
    stream: 'run-1',
    revision: 1,
    type: 'RunHeartbeat',
    data: Buffer.from(data),
  });

  it('that was stored earlier still opens', () => {
    expect(
      site.ledger.formats.decode(record('{"v":2,"z":"o4rhsEDBKGRjsQRINmqIGBIbJLW1AA=="}')).event,
    ).toMatchObject({
      time: '2027-01-01T00:00:00.000Z',
      data: { pastRejections: [], payload: { key: 'k-0', recipe: [1] }, declaresRules: false },
    });
  });

  it('that is damaged is named', () => {
    expect(() => site.ledger.formats.decode(record('{"v":2,"z":"////"}'))).toThrow(
      expect.objectContaining({ code: 'event_damaged' }),
    );
  });
});

describe("a run's head", () => {
  it('is seldom stored before the apply, and always equals the fold of its events', async () => {
    const run = await start();
    const stream = `run-${run.id}`;
    const failures = (count: number) => Array(count).fill({ type: 'CallFailed', call: 1, reason: 'error' });
    const appends = [...Array(40).fill([]), failures(20), failures(3), failures(70), [READ]];
    for (const records of [...appends, [{ type: 'ApplyStarted' }], []]) {
      site.now = new Date(site.now.getTime() + 1000);
      await run.send(...records);
      const events: any[] = await site.events(stream);
      const folded = events.reduce((head, event) => runAggregate.evolve(head, event, event), null);
      expect((await run.load()).head).toEqual(folded);
    }
    const stored = await site.ledger.store.readStream(stream, { direction: 'forwards', limit: 500 });
    const withHead = stored.filter((record) => site.ledger.formats.decode(record).head !== undefined);
    expect(withHead.map(({ revision }) => revision)).toEqual([31, 65, 136, 139, 140]);
  });
});
