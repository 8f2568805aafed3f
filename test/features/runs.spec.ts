// Runs on a clock that the test moves.
import {
  adminOperations,
  auditOperations,
  driftOperations,
  recordingOperations,
  recoveryOperations,
  runOperations,
  stateOperations,
  type RunSummary,
} from '#contract';
import { ADMIN, InProcessLedger, READER } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

const SHA = 'ab'.repeat(32);
const PLANNED = { type: 'PlanRecorded', mode: 'normal', refreshed: true, targets: [], planFileSha256: SHA };
const applying = (how: string) => [{ type: 'PlanApproved', how }, { type: 'ApplyStarted' }];
const finished = (outcome: string) => ({ type: 'RunFinished', outcome, exitCode: 0 });
const on = (branch: string) => ({ commit: `${branch}-commit`, branch, dirty: false });

let site: InProcessLedger;
beforeEach(async () => {
  site = await InProcessLedger.open();
});

const pass = (seconds: number): void => void (site.now = new Date(site.now.getTime() + seconds * 1000));
const runs = async (): Promise<RunSummary[]> =>
  (await site.ask(runOperations.listRuns, { state: 'app' })).items;

async function job(actor: string, command: string, { git, ...request }: Record<string, unknown> = {}) {
  const context = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [], git };
  const starter = { ...ADMIN, actor };
  const session = await site.ask(
    recordingOperations.startRun,
    { state: 'app', command, context, ...request },
    starter,
  );
  const caller = { ...starter, runId: session.id, runState: 'app' };
  let first = session.nextRecord;
  /** Sends the records after that many seconds. */
  const after = async (seconds: number, ...records: object[]): Promise<void> => {
    pass(seconds);
    const file = Buffer.from(
      JSON.stringify({ first, records: records.map((record) => ({ at: 1, ...record })) }),
    );
    first = (await site.ask(recordingOperations.appendRecords, { id: session.id, file }, caller)).nextRecord;
  };
  const upload = (plan: object) => {
    const file = Buffer.from(JSON.stringify({ format_version: '1.2', errored: false, ...plan }));
    return site.ask(recordingOperations.storeArtifact, { id: session.id, kind: 'plan-json', file }, caller);
  };
  return { ...session, caller, after, upload };
}

describe("a run's duration", () => {
  it('leaves out the wait for a saved plan to be applied', async () => {
    await (await job('ann', 'plan')).after(3, PLANNED, finished('planned'));
    pass(3600);
    const apply = await job('bob', 'apply', { planFileSha256: SHA });
    await apply.after(1, ...applying('saved-plan'));
    expect((await runs())[0]?.durationMs).toBeUndefined();
    await apply.after(5, finished('succeeded'));
    expect(await runs()).toMatchObject([{ durationMs: 9000 }]);
  });

  it.each([
    ['an answer at the prompt', [...applying('prompt'), finished('succeeded')], 3000],
    ['a refusal', [finished('cancelled')], 3000],
    ['nothing when nobody is asked', [...applying('auto-approve'), finished('succeeded')], 23_000],
  ])('leaves out %s', async (_wait, records, durationMs) => {
    const run = await job('ann', 'apply');
    await run.after(3, PLANNED);
    await run.after(20, ...records);
    expect(await runs()).toMatchObject([{ durationMs }]);
  });

  it('leaves out the wait for recovery', async () => {
    const run = await job('ann', 'apply');
    await run.upload({});
    await run.after(3, PLANNED, ...applying('auto-approve'));
    await run.after(4);
    pass(3600);
    await site.ask(recoveryOperations.recover, { id: run.id, dismiss: true });
    expect(await runs()).toMatchObject([
      { status: 'dismissed', endedAt: site.now.toISOString(), durationMs: 7000 },
    ]);
  });
});

describe('who, and which commit', () => {
  it('stay those of the plan when it is applied a second time, and after a rebuild', async () => {
    await (await job('ann', 'plan', { git: on('topic') })).after(1, PLANNED, finished('planned'));
    const first = await job('bob', 'apply', { planFileSha256: SHA, git: on('topic') });
    expect(first.commitWarning).toBeUndefined();
    await first.after(1, ...applying('saved-plan'), finished('failed'));

    const second = await job('cy', 'apply', { planFileSha256: SHA, git: on('main') });
    expect(second).toMatchObject({ continued: false, commitWarning: expect.stringContaining('on topic') });
    await second.after(1, PLANNED, ...applying('saved-plan'));
    await site.write('app', stateText({}), second.caller);
    await site.ask(auditOperations.rebuild);
    expect(await runs()).toMatchObject([
      { planner: 'ann', approver: 'cy', applier: 'cy', git: on('topic'), appliedFrom: on('main') },
      { planner: 'ann', approver: 'bob', applier: 'bob', git: on('topic'), appliedFrom: on('topic') },
    ]);
    expect((await site.ask(stateOperations.listVersions, { state: 'app' })).items).toMatchObject([
      { actor: 'cy', commit: 'topic-commit' },
    ]);
  });

  it('name the approver of the run that is resumed, and none when nobody was asked', async () => {
    const failed = await job('ann', 'apply');
    await failed.after(1, PLANNED, ...applying('prompt'), finished('failed'));
    await (await job('bob', 'apply', { resumes: failed.id })).after(1, PLANNED, ...applying('resumed'));
    await (await job('cy', 'apply')).after(1, PLANNED, ...applying('no-changes'));
    expect((await runs()).map(({ planner, approver, applier }) => [planner, approver, applier])).toEqual([
      ['cy', undefined, 'cy'],
      ['bob', 'ann', 'bob'],
      ['ann', 'ann', 'ann'],
    ]);
  });
});

describe("a run's effects", () => {
  it('say when there is no plan', async () => {
    const run = await job('ann', 'plan');
    expect(await runs()).toMatchObject([{ effects: { plan: 'none', text: 'no plan yet' } }]);
    await run.after(1, finished('failed'));
    expect(await runs()).toMatchObject([{ effects: { plan: 'none', text: 'no plan' } }]);
  });

  // Both engines list the moves of a refresh-only plan like this.
  const move = { address: 'x.b', previous_address: 'x.a', change: { actions: ['no-op'] } };
  it.each([
    ['1 move', { resource_drift: [move] }, []],
    ['no changes', { resource_changes: [{ address: 'ephemeral.x.a', change: { actions: ['open'] } }] }, []],
    ['no changes in its targets', {}, ['x.a']],
  ])('may be %s', async (text, plan, targets) => {
    const run = await job('ann', 'plan');
    await run.upload(plan);
    await run.after(1, { ...PLANNED, targets });
    expect(await runs()).toMatchObject([{ effects: { text } }]);
  });
});

it("lists a run's events by the start of its id, also for a plain command", async () => {
  await job('ann', 'plan');
  await site.write('app', stateText({}));
  const [plain = '', recorded = ''] = (await runs()).map(({ id }) => id);
  const typesOf = async (run: string, caller = READER) =>
    (await site.ask(auditOperations.listEvents, { run }, caller)).items.map(({ type }) => type);
  expect(await typesOf(recorded.slice(0, 8))).toEqual(['RunStarted']);
  expect(await typesOf(plain.slice(0, 8))).toEqual(['StateWritten']);
  const unknown = { code: 'unknown_run' };
  await expect(typesOf(recorded.slice(0, 3))).rejects.toMatchObject(unknown);
  await expect(typesOf(recorded.slice(0, 8), { ...READER, scope: 'other' })).rejects.toMatchObject(unknown);
});

it('lists a state that has only a run, until it is purged', async () => {
  await (await job('ann', 'plan')).after(1, finished('failed'));
  expect((await site.ask(stateOperations.listStates)).items).toMatchObject([{ name: 'app', version: 0 }]);
  await site.ask(adminOperations.purgeState, { state: 'app' });
  expect((await site.ask(stateOperations.listStates)).items).toEqual([]);
});

it('leaves no object in question for an apply that is announced after its run was recovered', async () => {
  await site.write('app', stateText({ 'x.a': {} }));
  const run = await job('ann', 'apply');
  const change = { actions: ['update'], before: {}, after: { size: 1 } };
  await run.upload({ resource_changes: [{ address: 'x.a', mode: 'managed', type: 'x', change }] });
  await run.after(1, PLANNED);
  pass(1);
  await site.ask(recoveryOperations.recover, { id: run.id, force: true });
  await run.after(1, ...applying('auto-approve'));
  await site.ask(auditOperations.rebuild, {});
  const { items } = await site.ask(driftOperations.listSeen, { state: 'app' });
  expect(items.map(({ address, suspicion }) => [address, suspicion])).toEqual([['x.a', undefined]]);
});
