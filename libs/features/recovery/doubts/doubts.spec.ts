import {
  auditOperations,
  doubtOperations,
  recoveryOperations,
  stateOperations,
  type RecoverRun,
} from '#contract';
import { runsOf } from '#features/runs';
import { stateHead, stateStream } from '#features/states';
import type { EventStore } from '#store';
import {
  APPLY,
  createAnswered,
  createSent,
  PASSWORD,
  planCreating,
} from '../../../../test/support/cut-off-run.js';
import { ADMIN, InProcessLedger, READER } from '../../../../test/support/in-process.js';
import { stateOf } from '../../../../test/support/states.js';
import { appendRecords } from '../../runs/append-records.js';
import { storeArtifact } from '../../runs/artifacts.js';
import { startRun } from '../../runs/start-run.js';
import { lockState, unlockState } from '../../states/locks.js';
import { purgeState } from '../../states/purge.js';
import { deleteState } from '../../states/writes.js';
import { noticeOfEvent } from '../../webhooks/notices.js';
import { RUN_RULES } from '../feature.js';
import { previewRecovery } from '../preview-recovery.js';
import { recoverRun } from '../recover-run.js';
import { settle, settleIfSaved } from '../settle-run.js';
import { adoptObjects } from './adopt-objects.js';
import { repeatDoubts, settleDoubts } from './open-doubts.js';

const [IMPORT, PLAIN_APPLY] = ['OperationTypeInvalid', 'OperationTypeApply'];
const FAILED = { type: 'RunFinished', outcome: 'failed', exitCode: 1 };

async function open(wrap?: (store: EventStore) => EventStore, isNew = false) {
  const site = await InProcessLedger.open(undefined, wrap);
  const { ledger } = site;
  let serial = 100;
  if (!isNew) await site.write('prod', stateOf(1, {}));

  async function runThat(
    records: object[],
    plan = planCreating(['a', 'b'], stateOf(1, {})),
    apply: any = APPLY,
  ) {
    // As if all the runs had started together, so that none blocks another.
    const noOtherRuns = () => site.pipeline.read(ADMIN, {}, (reader) => reader.on('elsewhere'));
    const { id } = await startRun(ledger, 'prod', ADMIN, apply, noOtherRuns);
    const runner = { ...ADMIN, runId: id, runState: 'prod' };
    for (const kind of ['plan-file', 'plan-json'] as const)
      await storeArtifact(ledger, runner, id, kind, plan[kind]);
    const load = () => runsOf(ledger).load(id);
    const record = async (...more: object[]) => {
      const batch = { first: (await load()).head.records, records: more.map((one) => ({ at: 0, ...one })) };
      await appendRecords(ledger, runner, id, Buffer.from(JSON.stringify(batch)), settleIfSaved);
    };
    await record({ type: 'ApplyStarted' }, ...records);
    return {
      ...{ id, runner, load, record },
      preview: async () => previewRecovery(ledger, await load()),
      recover: async (request: RecoverRun = {}) =>
        recoverRun(ledger, ADMIN, await load(), { force: true, ...request }),
      reports: async () => (await site.ask(recoveryOperations.listRecoveries, { id }, READER)).items,
    };
  }

  async function engineWrites(operation: string, things: Record<string, object>, caller = ADMIN) {
    const id = `lock-${++serial}`;
    await lockState(
      ledger,
      'prod',
      caller,
      { id, operation, who: 'someone', engineVersion: '1.15.5' },
      RUN_RULES,
    );
    await site.write('prod', stateOf(serial, things), caller, id);
    await unlockState(ledger, 'prod', caller, { lockId: id, force: false });
  }

  const page = () => site.ask(doubtOperations.listDoubts, { state: 'prod' }, READER);
  return {
    ...{ site, ledger, runThat, engineWrites, page },
    doubts: async () => (await page()).items,
    events: () => site.events(stateStream('prod')),
  };
}

describe('a recovery', () => {
  it('raises a doubt for a create and an action, and none for an update', async () => {
    const { runThat, doubts, page } = await open();
    const run = await runThat([
      createSent(1, 'a'),
      { ...createSent(2, 'b'), operation: 'update' },
      { ...createSent(3), operation: 'invoke' },
      createSent(4),
      createAnswered(4, 'stray'),
    ]);
    expect(await page()).toMatchObject({ items: [], unrecoveredRuns: [run.id] });
    expect((await run.recover()).version).toBeUndefined();
    expect(await doubts()).toMatchObject([
      { address: 'test_thing.a', cause: 'unanswered', run: run.id, call: 1, unprovisioned: false },
      { operation: 'invoke', address: null },
      { address: null, cause: 'unattributed', objectId: 'stray' },
    ]);
    expect((await page()).unrecoveredRuns).toEqual([]);
  });

  it('that is cut short and repeated brings back no doubt, and keeps one report', async () => {
    let isCut = true;
    const { ledger, runThat, doubts } = await open((store) =>
      Object.assign(Object.create(store), {
        append: (...args: Parameters<EventStore['append']>) =>
          isCut && JSON.stringify(args, ['type']).includes('RunSettled')
            ? Promise.reject(new Error('cut'))
            : store.append(...args),
      }),
    );
    const run = await runThat([createSent(1, 'a'), createAnswered(1, 'a-1'), createSent(2, 'b')]);
    await expect(run.recover()).rejects.toThrow('cut');
    const [{ id }] = (await doubts()) as any;
    await settleDoubts(ledger, 'prod', ADMIN, { ids: [id], how: 'absent' });
    isCut = false;
    await run.recover();
    expect(await doubts()).toEqual([]);
    expect(await run.reports()).toMatchObject([
      { version: 2, changes: [{ address: 'test_thing.a' }], inDoubt: [{ call: 2 }], raisedDoubts: [id] },
    ]);
  });

  it('is refused, before it seals the run, if the state has changed since the preview', async () => {
    const { runThat, engineWrites } = await open();
    const run = await runThat([createSent(1, 'a'), createAnswered(1, 'a-1')]);
    const { revision } = await run.preview();
    await engineWrites(PLAIN_APPLY, { a: { id: 'a-2' } });
    await expect(run.recover({ revision })).rejects.toMatchObject({ code: 'run_moved_on' });
    expect((await run.load()).head.sealed).toBeUndefined();
    const again = await run.preview();
    expect((await run.recover({ revision: again.revision })).conflicts).toHaveLength(1);
  });

  it('is refused if the state changes while the run is being sealed', async () => {
    let whileSealing = async () => {};
    const { runThat, engineWrites, events } = await open((store) =>
      Object.assign(Object.create(store), {
        async append(...args: Parameters<EventStore['append']>) {
          if (JSON.stringify(args, ['type']).includes('RunSealed')) await whileSealing();
          return store.append(...args);
        },
      }),
    );
    const run = await runThat([createSent(1, 'a'), createAnswered(1, 'a-1')]);
    whileSealing = () => engineWrites(PLAIN_APPLY, { a: { id: 'a-2' } });
    const { revision } = await run.preview();
    await expect(run.recover({ revision })).rejects.toMatchObject({ code: 'run_moved_on' });
    expect((await events()).at(-1)!.type).toBe('LockReleased');
    await run.recover({ revision: (await run.preview()).revision });
    expect(await run.reports()).toMatchObject([{ conflicts: [{ identifying: [{ id: 'a-1' }] }] }]);
  });

  it('that is dismissed keeps what the run created as doubts, unless the engine saved it', async () => {
    const { site, runThat, doubts } = await open();
    const run = await runThat([
      createSent(1, 'a'),
      createAnswered(1, 'a-1'),
      createSent(2, 'b'),
      createAnswered(2, 'b-1'),
    ]);
    await site.write('prod', stateOf(2, { a: { id: 'a-1', refreshed: true } }), run.runner);
    await run.recover({ dismiss: true });
    expect(await doubts()).toMatchObject([{ address: 'test_thing.b', cause: 'unsaved', objectId: 'b-1' }]);
  });

  it.each([
    ['other values', { password: 'another' }, [{ address: 'test_thing.a', cause: 'unsaved' }]],
    ['fewer values', { password: null }, []],
  ])('that finds its id at another address with %s', async (_, values, expected) => {
    const { runThat, engineWrites, doubts } = await open();
    const run = await runThat([createSent(1, 'a'), createAnswered(1, '1')]);
    await engineWrites(IMPORT, { other: { id: '1', ...values } });
    expect((await run.recover()).conflicts).toMatchObject([{ cause: 'held-elsewhere' }]);
    expect(await doubts()).toMatchObject(expected);
  });

  it.each([
    [IMPORT, []],
    [PLAIN_APPLY, [{ repeated: { actor: 'admin' } }]],
  ])('takes account of an earlier %s at the address', async (operation, expected) => {
    const { runThat, engineWrites, doubts } = await open();
    const run = await runThat([createSent(1, 'a')]);
    await engineWrites(operation, { a: { id: 'a-1' } });
    await run.recover();
    expect(await doubts()).toMatchObject(expected);
  });
});

describe('a doubt', () => {
  async function inDoubt(...records: object[]) {
    const world = await open();
    const run = await world.runThat([createSent(1, 'a'), ...records]);
    await run.recover();
    return { ...world, run, ids: (await world.doubts()).map(({ id }) => id) };
  }

  it('stays when an apply creates the address again, and when that duplicate is imported', async () => {
    const { engineWrites, doubts } = await inDoubt();
    await engineWrites(IMPORT, { other: { id: 'other' } });
    expect((await doubts())[0]!.repeated).toBeUndefined();
    await engineWrites(PLAIN_APPLY, { a: { id: 'a-2' } });
    await engineWrites('state-rm', {});
    await engineWrites(IMPORT, { a: { id: 'a-2' } });
    expect(await doubts()).toMatchObject([{ advice: expect.stringContaining('A duplicate may exist') }]);
  });

  it('is settled by an import block in a recorded apply', async () => {
    const { runThat, engineWrites, doubts } = await inDoubt();
    const next = await runThat([], planCreating(['a'], stateOf(1, {}), { id: 'a-1' }));
    await engineWrites(PLAIN_APPLY, { a: { id: 'a-1' } }, next.runner);
    expect(await doubts()).toEqual([]);
  });

  it('is not settled by an import that could be for another doubt', async () => {
    const { runThat, engineWrites, doubts } = await inDoubt();
    await (await runThat([createSent(1, 'a')])).recover();
    await engineWrites(IMPORT, { a: { id: 'a-1' } });
    expect(await doubts()).toHaveLength(2);
  });

  it('whose object is known is settled by its import at any address', async () => {
    const { engineWrites, doubts } = await inDoubt(createSent(2), createAnswered(2, 'stray'));
    await engineWrites(IMPORT, { elsewhere: { id: 'stray' } });
    expect(await doubts()).toMatchObject([{ call: 1 }]);
  });

  it.each([
    [IMPORT, 'elsewhere'],
    [PLAIN_APPLY, 'b'],
  ])('is not settled by an object with its id and other values (%s, %s)', async (operation, name) => {
    const { runThat, engineWrites, doubts } = await open();
    await (await runThat([createSent(1, 'b'), createAnswered(1, '1')])).recover({ dismiss: true });
    await engineWrites(operation, { [name]: { id: '1', password: 'another' } });
    expect(await doubts()).toMatchObject([{ objectId: '1' }]);
  });

  it('keeps the lock from an apply that began before it was raised, and not from a later one', async () => {
    const { runThat, engineWrites } = await open();
    const [killed, waiting] = [await runThat([createSent(1, 'a')]), await runThat([])];
    await killed.recover();
    await expect(engineWrites(PLAIN_APPLY, {}, waiting.runner)).rejects.toMatchObject({
      code: 'unseen_doubts',
    });
    await engineWrites(PLAIN_APPLY, {}, (await runThat([])).runner);
  });

  it('is marked when another recovery fills its address', async () => {
    const { runThat, doubts } = await inDoubt();
    const next = await runThat([createSent(1, 'a'), createAnswered(1, 'a-2')]);
    await next.recover();
    expect(await doubts()).toMatchObject([{ repeated: { run: next.id } }]);
  });

  it.each(['error', 'not-sent'])('is settled by a late %s, with no second recovery', async (reason) => {
    const { run, doubts, events } = await inDoubt();
    await run.record({ type: 'CallFailed', call: 1, reason }, FAILED);
    expect(await doubts()).toEqual([]);
    expect((await events()).at(-1)).toMatchObject({ type: 'DoubtsSettled', data: { how: 'answered' } });
  });

  it('stays when the provider is lost after the recovery, or another call is answered', async () => {
    const { run, doubts, ids } = await inDoubt(createSent(2, 'b'));
    await run.record({ type: 'CallFailed', call: 1, reason: 'no-answer' }, createAnswered(2, 'b-1'), FAILED);
    await run.recover();
    expect(await doubts()).toMatchObject([{ id: ids[0] }]);
    expect(await run.reports()).toMatchObject([{ inDoubt: [{}, {}] }, { version: 2 }]);
  });

  it('comes back after its dismissal if a late answer shows a duplicate', async () => {
    const { ledger, run, engineWrites, doubts, ids } = await inDoubt();
    await settleDoubts(ledger, 'prod', ADMIN, { ids, how: 'dismissed', reason: 'not there' });
    await engineWrites(PLAIN_APPLY, { a: { id: 'a-2' } });
    await run.record(createAnswered(1, 'a-1'));
    await run.recover();
    expect(await doubts()).toMatchObject([{ id: ids[0], cause: 'unsaved', objectId: 'a-1', repeated: {} }]);
  });

  it('needs a reason to be dismissed, and is repeated and settled only once', async () => {
    const { ledger, events, ids } = await inDoubt();
    const dismiss = (reason: string) =>
      settleDoubts(ledger, 'prod', ADMIN, { ids, how: 'dismissed', reason });
    await expect(dismiss(' ')).rejects.toMatchObject({ code: 'no_reason' });
    await Promise.all(
      [1, 2].map(() => repeatDoubts(ledger, 'prod', { actor: 'ci', runId: 'next' }, { ids })),
    );
    expect([await dismiss('looked by hand'), await dismiss('again')]).toEqual([{ ids }, { ids: [] }]);
    const all = await events();
    expect(all.slice(-3).map(({ type }) => type)).toEqual([
      'RecoveryReported',
      'DoubtsRepeated',
      'DoubtsSettled',
    ]);
    expect(JSON.stringify(all)).not.toMatch(/looked by hand|name-1/);
  });

  it('shows its secrets only as evidence, which is recorded', async () => {
    const { site, run, doubts } = await inDoubt(createSent(2), createAnswered(2, 'stray'));
    expect((await doubts())[0]!.identifying).toEqual({ name: 'name-1' });
    expect(JSON.stringify([await doubts(), await run.reports()])).not.toContain(PASSWORD);
    const { items: evidence } = await site.ask(doubtOperations.listDoubtEvidence, { state: 'prod' });
    expect(evidence).toMatchObject([
      { config: { value: { password: PASSWORD } } },
      { answer: { value: { id: 'stray' } } },
    ]);
    const reads = await site.ask(auditOperations.listEvents, { type: ['RawRead'] });
    expect(reads.items.map(({ data }) => data)).toEqual([{ via: 'doubts' }]);
  });

  it('outlasts a rebuild and a deletion, but not a purge', async () => {
    const { site, ledger, run, doubts } = await inDoubt();
    await deleteState(ledger, 'prod', ADMIN);
    await site.models.rebuild();
    expect([await doubts(), await run.reports()]).toMatchObject([[{}], [{}]]);
    await purgeState(ledger, 'prod', ADMIN);
    expect(await doubts()).toEqual([]);
    await expect(run.reports()).rejects.toMatchObject({ code: 'unknown_run' });
    expect(await site.rows('SELECT * FROM recoveries')).toEqual([]);
  });

  it('adds little to the head, however many there are', async () => {
    const { ledger, ids } = await inDoubt(...Array.from({ length: 300 }, (_, call) => createSent(call + 2)));
    const { doubts } = await stateHead(ledger, 'prod');
    expect(ids).toHaveLength(301);
    expect(JSON.stringify(doubts).length).toBeLessThan(100);
  });
});

describe('an adoption', () => {
  async function adoptAll({ ledger, doubts }: Awaited<ReturnType<typeof open>>, expectedVersion: number) {
    const objects = (await doubts()).map(({ id }) => ({
      doubt: id,
      object: { value: { id }, schemaVersion: 0 },
    }));
    return adoptObjects(ledger, 'prod', ADMIN, { expectedVersion, objects });
  }

  it('taints the object of a create that failed', async () => {
    const world = await open();
    const failed = { ...createAnswered(1, 'a-1'), type: 'CallFailed', reason: 'error' };
    const run = await world.runThat([
      createSent(1, 'a'),
      failed,
      createSent(2, 'b'),
      createAnswered(2, 'b-1'),
    ]);
    await run.recover({ dismiss: true });
    expect((await adoptAll(world, 1)).objects).toMatchObject([{ tainted: true }, { tainted: false }]);
  });

  it('does not start a state in clear that is to be encrypted, and is not advised', async () => {
    const world = await open(undefined, true);
    const encrypting = { ...APPLY, context: { ...APPLY.context, encryptsState: true } };
    await (await world.runThat([createSent(1, 'a')], undefined, encrypting)).recover({ dismiss: true });
    await expect(adoptAll(world, 0)).rejects.toThrow(/encrypted.*Import it with the engine/);
    expect((await stateHead(world.ledger, 'prod')).latest).toBeUndefined();
    expect(await world.doubts()).toMatchObject([
      { importCommand: 'terraform import test_thing.a ID', advice: expect.not.stringContaining('adopt') },
    ]);
  });
});

it('lists a state that has nothing but a doubt, and tells webhooks of it', async () => {
  const { site, ledger, runThat, events } = await open(undefined, true);
  await (await runThat([createSent(1, 'a')])).recover();
  expect((await site.ask(stateOperations.listStates, {}, READER)).items).toMatchObject([
    { version: 0, doubts: 1 },
  ]);
  expect(await noticeOfEvent(ledger, (await events())[0]!)).toMatchObject({
    topic: 'doubt.raised',
    details: { count: 1, doubts: [{ address: 'test_thing.a' }] },
  });
});

it('has a run that failed with an unanswered action recovered, so that its doubt is raised', async () => {
  const { runThat, page } = await open();
  const run = await runThat([{ ...createSent(1), operation: 'invoke' }, FAILED]);
  expect((await page()).unrecoveredRuns).toEqual([run.id]);
});

it('names a run with an unanswered create that was recovered before doubts were kept', async () => {
  const { ledger, runThat, page } = await open();
  await (await runThat([createSent(1, 'a')])).recover();
  const earlier = [
    await runThat([createSent(1, 'b')]),
    await runThat([createSent(1, 'b'), createAnswered(1, 'b-1')]),
  ];
  for (const run of earlier) await settle(ledger, await run.load(), 'admin', 'recovered');
  expect((await page()).runsWithUnkeptDoubts).toEqual([earlier[0]!.id]);
});
