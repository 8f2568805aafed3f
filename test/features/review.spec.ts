import {
  auditOperations,
  editOperations,
  mirrorOperations,
  orphanOperations,
  protectionOperations,
  recordingOperations,
  recoveryOperations,
  REST_OPERATIONS,
  reviewOperations,
  stateOperations,
  workspaceOperations,
} from '#contract';
import type { Principal, Role } from '#core';
import { runTokenAuthenticator } from '#features/runs';
import { engineOperations } from '#features/states';
import { ADMIN, InProcessLedger } from '../support/in-process.js';
import { stateText } from '../support/state-files.js';

const git = { commit: 'a'.repeat(40), branch: 'main', dirty: false };
const CONTEXT = { engine: { name: 'tofu', version: '1.11.5' }, providers: [], tapped: true, args: [], git };
const as = (actor: string, role: Role = 'writer'): Principal => ({ actor, role, scope: '*' });
const json = (value: unknown) => Buffer.from(JSON.stringify(value));

let site: InProcessLedger;
beforeEach(async () => {
  site = await InProcessLedger.open();
});

const protect = (more: object = {}) =>
  site.ask(protectionOperations.protect, { scope: 'prod/*', approvals: 1, ...more });

/** A run with a plan that creates one object. */
async function start(
  command: string,
  { actor = 'author', size = 1, state = 'prod/a', resumes = undefined as string | undefined } = {},
) {
  const { id, token } = await site.ask(
    recordingOperations.startRun,
    { state, command, context: CONTEXT, resumes },
    as(actor),
  );
  const caller = (await runTokenAuthenticator(site.ledger)(token))!;
  const plan = (after: object) =>
    json({
      format_version: '1.2',
      resource_changes: [{ address: 'x.a', type: 'x', change: { actions: ['create'], before: null, after } }],
    });
  const upload = (after: object) =>
    site.ask(recordingOperations.storeArtifact, { id, kind: 'plan-json', file: plan(after) }, caller);
  let first = 0;
  const record = async (...given: object[]) => {
    const records = given.map((one) => ({ at: 0, ...one }));
    ({ nextRecord: first } = await site.ask(
      recordingOperations.appendRecords,
      { id, file: json({ first, records }) },
      caller,
    ));
  };
  await upload({ size });
  await record({ type: 'PlanRecorded', mode: 'normal', refreshed: true, targets: [] });
  return {
    ...{ id, caller, upload, record },
    clear: (approved?: string) => site.ask(reviewOperations.clearApply, { id, approved }, caller),
    end: (outcome: string) =>
      record({ type: 'RunFinished', outcome, exitCode: Number(outcome !== 'succeeded') }),
  };
}

async function planned(options?: Parameters<typeof start>[1]) {
  const run = await start('plan', options);
  await run.end('succeeded');
  return run.id;
}

const approve = (id: string, actor: string, role?: Role) =>
  site.ask(reviewOperations.approveRun, { id }, as(actor, role));
const reviewOf = (id: string) => site.ask(reviewOperations.getReview, { id });
const failure = (code: string) => expect.objectContaining({ code });

const APPLYING = { type: 'ApplyStarted' };
const CREATE = {
  type: 'CallStarted',
  call: 1,
  method: 'ApplyResourceChange',
  operation: 'create',
  provider: 'p',
  address: 'x.a',
};
const REFUSED = { type: 'CallFailed', call: 1, reason: 'error' };

describe('who must approve', () => {
  it('is the named approvers, and a required one besides them', async () => {
    await protect({ approvals: 2, approvers: ['*@Example.com'], required: ['opa'] });
    const id = await planned({ actor: 'author@example.com' });
    for (const [actor, role] of [['Author@example.com'], ['ci'], ['first@example.com', 'planner']])
      await expect(approve(id, actor!, role as Role)).rejects.toEqual(failure('not_an_approver'));
    await approve(id, 'first@example.com');
    await approve(id, 'first@example.com');
    expect((await reviewOf(id)).missing).toEqual([
      '1 more approval from *@example.com',
      'the approval of opa',
    ]);
    expect((await approve(id, 'opa', 'planner')).missing).toEqual(['1 more approval from *@example.com']);
    expect((await approve(id, 'second@example.com')).status).toBe('approved');
  });

  it('is not someone whose name only Unicode would lower to the same', async () => {
    await protect({ approvers: ['kim@example.com'] });
    await expect(approve(await planned(), '\u212aim@example.com')).rejects.toEqual(
      failure('not_an_approver'),
    );
  });

  it('is never only the required one, though anyone else counts', async () => {
    await protect({ required: ['opa'] });
    expect((await approve(await planned(), 'opa')).missing).toEqual(['1 approval']);
  });

  it("follows every protection of today, so the planner's earlier approval lapses", async () => {
    const id = await planned();
    expect((await approve(id, 'author')).status).toBe('approved');
    await protect();
    await protect({ scope: '*/a', approvers: ['lead'] });
    expect((await reviewOf(id)).missing).toEqual(['1 approval', '1 approval from lead']);
    await approve(id, 'reviewer');
    await expect((await start('apply')).clear(id)).rejects.toEqual(failure('not_approved'));
  });

  it('is nobody where only conditions are demanded', async () => {
    await protect({ approvals: 0, branch: 'release/*' });
    await expect((await start('apply')).clear()).rejects.toEqual(failure('protection_unmet'));
    await protect({ approvals: 0, branch: 'main', clean: true, noDoubts: true });
    expect(await (await start('apply')).clear()).toMatchObject({ cleared: true, approvers: [] });
  });

  it('can be named only so that a plan can be approved', async () => {
    for (const more of [{ approvals: 2, approvers: ['one', 'One'] }, { required: ['bot-*'] }])
      await expect(protect(more)).rejects.toEqual(failure('bad_protection'));
  });
});

describe('an approval', () => {
  let id: string;
  beforeEach(async () => {
    await protect();
    await approve((id = await planned()), 'reviewer');
  });

  it('goes to one of two applies that ask at once on two servers, which may ask again', async () => {
    const other = await InProcessLedger.open(site);
    const [a, b] = [await start('apply'), await start('apply')];
    const answers = await Promise.allSettled([
      a.clear(id),
      other.ask(reviewOperations.clearApply, { id: b.id, approved: id }, b.caller),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect(await (answers[0].status === 'fulfilled' ? a : b).clear(id)).toMatchObject({ cleared: true });
  });

  it('comes back from an apply that ended without a call, and not from one that made any', async () => {
    const stale = await start('apply');
    await stale.clear(id);
    await stale.record(APPLYING);
    await stale.end('failed');
    const failed = await start('apply');
    await failed.clear(id);
    await expect((await start('apply', { resumes: stale.id })).clear()).rejects.toEqual(
      failure('approval_required'),
    );
    await failed.record(APPLYING, CREATE, REFUSED);
    await failed.end('failed');
    expect(await reviewOf(id)).toMatchObject({ status: 'spent', spentBy: failed.id });
  });

  it('covers one resume of what is left', async () => {
    const failed = await start('apply');
    await failed.clear(id);
    await failed.record(APPLYING);
    await failed.end('failed');
    const resume = (size = 1) => start('apply', { resumes: failed.id, size });
    const [other, first, second] = [await resume(2), await resume(), await resume()];
    expect(await other.clear()).toMatchObject({ cleared: false, differences: [{ attributes: ['size'] }] });
    expect(await first.clear()).toMatchObject({ cleared: true, approvers: ['reviewer'] });
    await expect(second.clear()).rejects.toEqual(failure('approval_required'));
    expect((await reviewOf(id)).status).toBe('spent');
  });

  it('holds for no other state, and for no plan that is stored after it', async () => {
    await expect((await start('apply', { state: 'prod/b' })).clear(id)).rejects.toEqual(
      failure('other_state'),
    );
    const run = await start('apply');
    await expect(approve(run.id, 'reviewer')).rejects.toEqual(failure('not_reviewable'));
    await run.clear(id);
    await expect(run.upload({ size: 2 })).rejects.toEqual(failure('apply_started'));
  });

  it('is found among several by its plan, and is the same after a rebuild', async () => {
    await approve(await planned({ size: 2 }), 'reviewer');
    await site.ask(auditOperations.rebuild);
    expect(await (await start('apply', { size: 3 })).clear('any')).toMatchObject({ cleared: false });
    expect(await (await start('apply')).clear('any')).toMatchObject({ cleared: true, approvedIn: id });
  });

  it('is not found behind a newer rejection of the same changes, nor once they have been applied', async () => {
    const newer = await planned();
    await site.ask(reviewOperations.rejectRun, { id: newer, reason: 'No' }, as('reviewer'));
    await expect((await start('apply')).clear('any')).rejects.toEqual(failure('plan_rejected'));
    await approve(newer, 'reviewer');
    expect(await (await start('apply')).clear('any')).toMatchObject({ approvedIn: newer });
    await expect((await start('apply')).clear('any')).rejects.toEqual(failure('approval_spent'));
  });

  it("keeps a secret in its reason from readers and from the log's stored form", async () => {
    await site.write('dev', stateText({ 'x.b': { attributes: { password: 'Zq81-long-value' } } }));
    const run = await planned({ state: 'dev' });
    const { verdicts } = await site.ask(reviewOperations.rejectRun, {
      id: run,
      reason: 'It has Zq81-long-value',
    });
    expect(verdicts).toMatchObject([{ verdict: 'rejected', reason: 'It has (sensitive)' }]);
    expect(JSON.stringify(await site.events(`run-${run}`))).not.toContain('It has');
  });
});

it('takes a repeated upload of a plan for no change, even if the first cannot be read just then', async () => {
  const { id, upload } = await start('apply');
  for (const size of [1, 2, 2]) await upload({ size });
  jest.spyOn(site.ledger.vaults, 'get').mockRejectedValueOnce(new Error('The store is away.'));
  await expect(upload({ size: 2 })).rejects.toThrow('The store is away.');
  expect((await site.events(`run-${id}`)).filter(({ type }) => type === 'ArtifactStored')).toHaveLength(2);
});

describe('a protected state', () => {
  const state = 'prod/a';
  const file = Buffer.from(stateText({ 'x.a': {} }, { serial: 5 }));
  const EDITS = [
    [editOperations.taint, { target: ['x.a'] }],
    [editOperations.untaint, { target: ['x.a'] }],
    [editOperations.rollBack, { version: 1 }],
    [orphanOperations.forgetOrphans, {}],
    [stateOperations.importState, { file, replace: true }],
    [stateOperations.deleteState, {}],
    [mirrorOperations.migrate, {}],
    [mirrorOperations.undoMigration, {}],
    [workspaceOperations.bindWorkspace, { organization: 'acme', name: 'a' }],
    [workspaceOperations.unbindWorkspace, { organization: 'acme', name: 'a' }],
  ] as const;

  beforeEach(async () => {
    await site.write(state, stateText({ 'x.a': {} }));
    await protect();
  });

  it('is edited only by an admin', async () => {
    for (const [operation, input] of [...EDITS, [engineOperations.delete, {}] as const])
      await expect(site.ask(operation as any, { state, ...input }, as('author'))).rejects.toEqual(
        failure('state_protected'),
      );
    expect(await site.ask(editOperations.rollBack, { state, version: 1 }, ADMIN)).toMatchObject({
      version: 2,
    });
  });

  it('has a guard for every operation of writers, or a reason to have none', () => {
    const guardedInside = ['recover', 'adoptObjects', 'copyListed'];
    const makeNoVersion = [
      ...['clearApply', 'uploadSpool', 'confirmListed', 'settleDoubts', 'repeatDoubts'],
      'acceptDrift',
    ];
    const unguarded = Object.values(REST_OPERATIONS)
      .flatMap((group) => Object.entries(group))
      .filter(([, operation]) => operation.needs === 'write' && !EDITS.some(([edit]) => edit === operation));
    expect(unguarded.map(([name]) => name).sort()).toEqual([...guardedInside, ...makeNoVersion].sort());
  });

  it.each(['OperationTypePlan', 'OperationTypeInvalid'])(
    "keeps a writer's write under a lock for %s as refused",
    async (operation) => {
      const lock = { id: 'lock', operation, who: '', engineVersion: '1.15.5' };
      await site.ask(engineOperations.lock, { state, lock }, as('author'));
      await expect(site.write(state, file, as('author'), 'lock')).rejects.toEqual(failure('write_rejected'));
      expect((await site.ask(stateOperations.listRejectedWrites, { state })).items).toMatchObject([
        { reason: 'unapproved' },
      ]);
    },
  );

  it("takes nobody else's write under the lock of an approved apply", async () => {
    const id = await planned();
    await approve(id, 'reviewer');
    const run = await start('apply');
    const lock = { id: 'lock', operation: 'OperationTypeApply', who: '', engineVersion: '1.15.5' };
    await expect(site.ask(engineOperations.lock, { state, lock }, run.caller)).rejects.toEqual(
      failure('state_protected'),
    );
    await run.clear(id);
    await site.ask(engineOperations.lock, { state, lock }, run.caller);
    await expect(site.write(state, file, as('author'), 'lock')).rejects.toEqual(failure('write_rejected'));
    await site.write(state, file, run.caller, 'lock');
  });

  it('leaves the recovery of a run that was not approved to an admin', async () => {
    const run = await start('apply');
    await run.record(APPLYING, CREATE);
    const recover = (more: object) =>
      site.ask(recoveryOperations.recover, { id: run.id, force: true, ...more }, as('author'));
    await expect(recover({})).rejects.toEqual(failure('state_protected'));
    expect(await recover({ dismiss: true })).toMatchObject({ status: 'dismissed' });
  });
});
