import { zipSync } from 'fflate';
import { recordingOperations } from '#contract';
import { runsOf } from '#features/runs';
import { stateStream } from '#features/states';
import { ADMIN, InProcessLedger } from '../../../test/support/in-process.js';
import { stateOf } from '../../../test/support/states.js';
import { appendRecords } from '../runs/append-records.js';
import { storeArtifact } from '../runs/artifacts.js';
import { recoverRun } from './recover-run.js';
import { settleIfSaved } from './settle-run.js';

const CONTEXT = {
  engine: { name: 'terraform', version: '1.15.5' },
  providers: [],
  tapped: true,
  args: [],
} as const;
const CALL = {
  call: 1,
  method: 'ApplyResourceChange',
  operation: 'create',
  provider: 'test',
  resourceType: 'thing',
};

const batch = (first: number, ...records: object[]) =>
  Buffer.from(JSON.stringify({ first, records: records.map((record) => ({ at: 0, ...record })) }));

it('settles the late records of a dismissed run once, although their batch arrives twice', async () => {
  const site = await InProcessLedger.open();
  const { ledger } = site;
  const { id } = await site.ask(recordingOperations.startRun, {
    state: 'prod',
    command: 'apply',
    context: CONTEXT,
  });
  const runner = { ...ADMIN, runId: id, runState: 'prod' };
  await appendRecords(ledger, runner, id, batch(0, { type: 'CallStarted', ...CALL }), settleIfSaved);
  await site.write('prod', stateOf(1, { a: { id: 'a' } }), runner);
  await recoverRun(ledger, ADMIN, (await runsOf(ledger).find(id))!, { force: true, dismiss: true });

  const last = batch(
    1,
    { type: 'CallFailed', call: 1, reason: 'not-sent' },
    { type: 'RunFinished', outcome: 'failed', exitCode: 1 },
  );
  await Promise.all([1, 2].map(() => appendRecords(ledger, runner, id, last, settleIfSaved)));
  const settlements = (await site.events(`run-${id}`)).reverse().filter(({ type }) => type === 'RunSettled');
  expect(settlements).toMatchObject([{ data: { how: 'saved' } }, { data: { how: 'dismissed' } }]);
});

describe('a run that died after an update', () => {
  const stateWith = (serial: string) =>
    stateOf(0, { a: { id: 'a', size: 1 } }).replace('"serial": 0', `"serial": ${serial}`);

  async function diedOn(state: string) {
    const site = await InProcessLedger.open();
    const { ledger } = site;
    await site.write('prod', state);
    const { id } = await site.ask(recordingOperations.startRun, {
      state: 'prod',
      command: 'apply',
      context: CONTEXT,
    });
    const runner = { ...ADMIN, runId: id, runState: 'prod' };
    const plan = Buffer.from(zipSync({ tfplan: new Uint8Array(), tfstate: Buffer.from(state) }));
    const storePlan = () => storeArtifact(ledger, runner, id, 'plan-file', plan);
    await storePlan();
    const records = batch(
      0,
      { type: 'ApplyStarted' },
      { type: 'CallStarted', ...CALL, operation: 'update', address: 'test_thing.a' },
      { type: 'CallSucceeded', call: 1, object: { value: { id: 'a', size: 2 }, schemaVersion: 0 } },
    );
    await appendRecords(ledger, runner, id, records, settleIfSaved);
    const recover = async (dismiss = false) =>
      recoverRun(ledger, ADMIN, await runsOf(ledger).load(id), { force: true, dismiss });
    const read = batch(3, {
      type: 'CallStarted',
      ...CALL,
      call: 2,
      method: 'ReadResource',
      operation: 'read',
    });
    const sendLateRead = () => appendRecords(ledger, runner, id, read, settleIfSaved);
    return { site, id, storePlan, recover, sendLateRead };
  }

  it('keeps its plan, and is recovered from it', async () => {
    const { storePlan, recover } = await diedOn(stateWith('1'));
    await expect(storePlan()).rejects.toMatchObject({ code: 'apply_started' });
    expect(await recover()).toMatchObject({ version: 2, changes: [{ change: 'updated' }] });
  });

  // A request makes three commits: the seal, the state's events and the settlement.
  const races = ['recovery', 'dismissal'].flatMap((slow) =>
    [0, 1, 2].flatMap((commits) => ['never', 'before', 'after'].map((late) => ({ slow, commits, late }))),
  );

  it.each(races)(
    'says what became of its result when a $slow is overtaken after $commits commits (a late record: $late)',
    async ({ slow, commits, late }) => {
      const { site, id, recover, sendLateRead } = await diedOn(stateWith('1'));
      const { journal } = site.ledger;
      const commit = journal.commit.bind(journal);
      const spy = jest.spyOn(journal, 'commit');
      for (let made = 0; made < commits; made++) spy.mockImplementationOnce(commit);
      spy.mockImplementationOnce(async (...args) => {
        if (late === 'before') await sendLateRead();
        await recover(slow === 'recovery');
        if (late === 'after') await sendLateRead();
        return commit(...args);
      });
      const { run } = await recover(slow === 'dismissal');

      const events = await site.events(stateStream('prod'));
      const isWritten = events.some(({ type }) => type === 'StateRecovered');
      const how = isWritten ? 'recovered' : 'dismissed';
      expect(isWritten).toBe(slow === 'dismissal' || commits > 0);
      expect(events.findLast(({ type }) => type === 'RecoveryReported')).toMatchObject({ data: { how } });
      expect([run, await runsOf(site.ledger).load(id)].map(({ head }) => head.settlement)).toEqual([
        how,
        how,
      ]);
    },
  );

  it('counts as recovered when a dismissal follows a recovery that broke off after its write', async () => {
    const { site, recover } = await diedOn(stateWith('1'));
    const { journal } = site.ledger;
    const commit = journal.commit.bind(journal);
    jest
      .spyOn(journal, 'commit')
      .mockImplementationOnce(commit)
      .mockImplementationOnce(commit)
      .mockRejectedValueOnce(new Error('crash'));
    await expect(recover()).rejects.toThrow('crash');
    expect((await recover(true)).run.head.settlement).toBe('recovered');
  });

  it.each([
    ['an unknown mode', '"mode": "future"'],
    ['a bad module', '"mode": "managed", "module": "not a module"'],
  ])('is not merged onto a version with %s, and can be dismissed', async (_, header) => {
    const { site, recover } = await diedOn(stateWith('1'));
    await site.write('prod', stateWith('2').replace('"mode": "managed"', header));
    await expect(recover()).rejects.toMatchObject({ code: 'unrecoverable_state' });
    expect((await recover(true)).run.head.settlement).toBe('dismissed');
  });

  it('is not given a serial that no engine can read', async () => {
    const { recover } = await diedOn(stateWith(String(2n ** 64n - 1n)));
    await expect(recover()).rejects.toMatchObject({ code: 'serial_exhausted' });
  });
});
