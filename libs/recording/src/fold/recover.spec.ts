import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { PlanFile, readPlan, StateDraft } from '#terraform';
import { describeEachEngine, Workspace } from '../../../../test/support/index.js';
import {
  EVERY_KIND_OF_CHANGE,
  objectsOf,
  SECOND_GENERATION,
} from '../../../../test/support/recovery-workload.js';
import type { RunRecord } from '../records.js';
import { recoverState, type RecoveryInput } from './recover.js';

const BACKEND = 'terraform {\n  backend "local" {\n    path = "backend-canary.tfstate"\n  }\n}\n';
const FIRST = 'random_id.created_first';
const PASSWORD = 'random_password.replaced';
const PROVISIONED = 'random_id.provisioned[0]';
const NEW = 'module.child["c\\"]"].random_id.private';

// The plan and both states are the engine's; the calls between them are reconstructed from those.
describeEachEngine('recovering a state', (engine) => {
  let planFile: Buffer, before: Buffer, after: Buffer;
  let records: RunRecord[];

  beforeAll(async () => {
    const workspace = new Workspace(engine, { files: { ...EVERY_KIND_OF_CHANGE, 'backend.tf': BACKEND } });
    const state = () => readFileSync(workspace.path('backend-canary.tfstate'));
    await workspace.init();
    await workspace.apply();
    before = state();
    await workspace.run(['plan', SECOND_GENERATION, '-out=plan']);
    planFile = readFileSync(workspace.path('plan'));
    const plan = readPlan((await workspace.run(['show', '-json', 'plan'])).stdout);
    await workspace.apply('plan');
    after = state();
    let call = 0;
    records = plan.changes.flatMap(({ address, action, createBeforeDestroy, provider }) => {
      const replacement = createBeforeDestroy ? ['create', 'delete'] : ['delete', 'create'];
      const operations = action === 'replace' ? replacement : action === 'no-op' ? [] : [action];
      return operations.flatMap((operation) => recordsOf(address, operation, call++, provider));
    });
  });

  function recordsOf(address: string, operation: string, call: number, provider: string): any[] {
    const instance: any = StateDraft.parse(after).find(address)?.instance;
    const report = (event: string) => ({
      type: 'EngineReported',
      event,
      address,
      action: operation,
      idValue: instance?.attributes.id,
    });
    const object = {
      value: operation === 'delete' ? null : instance.attributes,
      schemaVersion: instance?.schema_version,
      private: instance?.private,
      sensitive: address === PASSWORD ? [['bcrypt_hash'], ['result']] : [],
    };
    const calls = [
      { type: 'CallStarted', call, operation, address, provider },
      { type: 'CallSucceeded', call, object },
    ];
    return [
      report('apply_start'),
      ...(address.startsWith('terraform_data') ? [] : calls),
      report('apply_complete'),
    ];
  }

  const recover = (input: Partial<RecoveryInput> = {}) =>
    recoverState({
      planFile,
      records,
      tapped: true,
      stored: before,
      since: 0,
      reported: 0,
      ...input,
    });
  const objects = (bytes: Buffer | undefined) => objectsOf(JSON.parse(String(bytes)));
  const recovered = (input?: Partial<RecoveryInput>) => objects(recover(input).state?.toBytes());
  const startOf = (address: string, operation = 'create') =>
    records.findIndex((record: any) => record.address === address && record.operation === operation);
  const edited = (bytes: Buffer, edit: (draft: StateDraft) => void) => {
    const draft = StateDraft.parse(bytes);
    edit(draft);
    return draft.toBytes();
  };
  const withAttributes = (draft: StateDraft, address: string, attributes: object, from = draft) => {
    const { provider, instance } = from.find(address) as any;
    draft.put(address, {
      provider,
      instance: { ...instance, attributes: { ...instance.attributes, ...attributes } },
    });
  };

  it('gives every changed object exactly as the engine stores it, and keeps the old outputs', () => {
    const { state, doubts, notes } = recover();
    const [ours, theirs] = [objects(state?.toBytes()), objects(after)];
    expect(Object.keys(ours).sort()).toEqual(Object.keys(theirs).sort());
    for (const { address } of records.filter((record) => record.type === 'EngineReported')) {
      expect([address, ours[address]]).toEqual([address, theirs[address]]);
    }
    expect(String(state?.toBytes())).toContain('9007199254740993');
    expect(state?.top.outputs).toMatchObject({ generation: { value: 1 } });
    expect([doubts, notes]).toEqual([[], []]);
  });

  it('gives the same objects from a state saved at any earlier point', () => {
    const whole = recovered();
    for (let savedAt = 0; savedAt <= records.length; savedAt += 2) {
      const bytes = recover({ records: records.slice(0, savedAt) }).state?.toBytes() ?? before;
      const result = objects(recover({ saved: bytes }).state?.toBytes() ?? bytes);
      delete result[PROVISIONED].status;
      expect(result).toEqual(whole);
    }
  });

  it('finds nothing to do when the engine saved everything, even if the recording stops short', () => {
    for (const cut of [records.length, startOf(FIRST) + 1, startOf(FIRST, 'delete') + 1]) {
      const result = recover({ records: records.slice(0, cut), saved: after });
      expect(result).toMatchObject({ state: undefined, doubts: [] });
    }
  });

  it('keeps the old object deposed between the halves of a create-before-destroy', () => {
    const state = recovered({ records: records.slice(0, startOf(FIRST, 'delete')) });
    expect(state[FIRST].attributes).toEqual(objects(after)[FIRST].attributes);
    expect(state[`${FIRST} (deposed)`].attributes).toEqual(objects(before)[FIRST].attributes);
  });

  it('doubts a call with no answer, but not one that was never sent', () => {
    const cut = records.slice(0, startOf(PASSWORD) + 1);
    const failed = (reason: string): any => ({ type: 'CallFailed', call: (cut.at(-1) as any).call, reason });
    for (const recorded of [cut, [...cut, failed('no-answer')]]) {
      expect(recover({ records: recorded }).doubts).toMatchObject([
        { cause: 'unanswered', mutation: { address: PASSWORD } },
      ]);
      expect(recovered({ records: recorded })[PASSWORD]).toBeUndefined();
    }
    expect(recover({ records: [...cut, failed('not-sent')] }).doubts).toEqual([]);
  });

  it('doubts a result that the tap could not attribute', () => {
    const mutation = records.with(startOf(NEW), { ...records[startOf(NEW)], address: undefined } as any);
    expect(recover({ records: mutation }).doubts).toMatchObject([{ cause: 'unattributed' }]);
    expect(recover({ records: mutation, saved: after }).doubts).toEqual([]);
  });

  it('taints a failed create, and one whose provisioner did not finish', () => {
    const end = startOf(PASSWORD) + 1;
    const failed: any = { ...records[end], type: 'CallFailed', reason: 'error' };
    expect(recovered({ records: [...records.slice(0, end), failed] })[PASSWORD].status).toBe('tainted');
    expect(recovered({ records: records.slice(0, end + 1) })[PASSWORD].status).toBeUndefined();

    const cut = records.slice(0, startOf(PROVISIONED) + 2);
    expect(recovered({ records: cut })[PROVISIONED].status).toBe('tainted');
    expect(recover({ records: cut }).notes).toEqual([
      { address: PROVISIONED, kind: 'provisioner-unfinished' },
    ]);
  });

  it('without the tap, takes the deletes and doubts the creates', () => {
    const input = { tapped: false, records: records.filter((record) => record.type === 'EngineReported') };
    expect(recovered(input)['random_id.shrunk[2]']).toBeUndefined();
    const doubt = recover(input).doubts.find(({ mutation }) => mutation.address === NEW);
    expect(doubt).toMatchObject({
      cause: 'untapped',
      mutation: { report: { idValue: objects(after)[NEW].attributes.id } },
    });
  });

  it('doubts the creates of a provider that was not behind the tap', () => {
    const others = records.flatMap((record: any) => {
      if (record.type === 'EngineReported') return [record];
      return record.type === 'CallStarted'
        ? [{ ...record, operation: 'other', provider: 'a.b/c/other' }]
        : [];
    });
    const doubt = recover({ records: others }).doubts.find(({ mutation }) => mutation.address === NEW);
    expect(doubt).toMatchObject({ cause: 'untapped' });
  });

  it('doubts a create whose answer could not be read', () => {
    const end = startOf(NEW) + 1;
    const unread = records.with(end, { ...records[end], object: undefined } as any);
    expect(recover({ records: unread }).doubts).toMatchObject([{ mutation: { address: NEW } }]);
    expect(recover({ records: unread, saved: after }).doubts).toEqual([]);
  });

  it('still reports a doubt when it finishes a recovery that was cut short', () => {
    const cut = records.slice(0, startOf(NEW) + 1);
    const again = { records: cut, later: recover({ records: cut }).state?.toBytes(), since: cut.length };
    expect(recover(again)).toMatchObject({ state: undefined, doubts: [{ mutation: { address: NEW } }] });
    expect(recover({ ...again, reported: cut.length }).doubts).toEqual([]);
  });

  describe('onto a later write', () => {
    it('keeps what both did', () => {
      const later = edited(before, (draft) => {
        withAttributes(draft, 'random_id.base', { prefix: 'by hand' });
        withAttributes(draft, PASSWORD, { length: 99 });
        withAttributes(draft, 'random_id.shrunk[2]', { prefix: 'refreshed' });
      });
      const state = recovered({ later });
      expect(state['random_id.base'].attributes.prefix).toBe('by hand');
      expect(state[NEW]).toEqual(objects(after)[NEW]);
      expect(state['random_id.shrunk[2]']).toBeUndefined();
      expect(recover({ later }).conflicts).toMatchObject([{ address: PASSWORD, cause: 'both-changed' }]);
    });

    it('still reports a conflict when it finishes a recovery that was cut short', () => {
      const later = edited(before, (draft) => withAttributes(draft, PASSWORD, { length: 99 }));
      const again = { later: recover({ later }).state!.toBytes(), since: records.length };
      expect(recover(again)).toMatchObject({ state: undefined, conflicts: [{ address: PASSWORD }] });
      expect(recover({ ...again, reported: records.length }).conflicts).toEqual([]);
    });

    it('reports an object that both created, and one that was imported elsewhere', () => {
      const final = StateDraft.parse(after);
      const later = edited(before, (draft) => {
        withAttributes(draft, NEW, { id: 'theirs' }, final);
        draft.set('random_id.imported', final.at(PROVISIONED));
      });
      expect(recovered({ later })[NEW].attributes.id).toBe('theirs');
      expect(recovered({ later })[PROVISIONED]).toBeUndefined();
      expect(
        recover({ later })
          .conflicts.map(({ address, cause }) => [address, cause])
          .sort(),
      ).toEqual([
        [NEW, 'both-changed'],
        [PROVISIONED, 'held-elsewhere'],
      ]);
    });

    it('does not bring back what an earlier recovery merged and someone has removed since', () => {
      const later = edited(after, (draft) => draft.set(NEW, []));
      expect(recover({ later, since: records.length }).state).toBeUndefined();
    });

    it('refuses one that is encrypted', () => {
      expect(() => recover({ later: Buffer.from('{"encrypted_data":""}') })).toThrow(/encrypted/);
    });
  });

  it('stores a plan without its backend settings, and with all else', () => {
    const stripped = PlanFile.open(planFile).withoutBackend();
    const mentions = (zip: Buffer) =>
      Object.values(unzipSync(zip)).filter((file) => Buffer.from(file).includes('backend-canary'));
    expect(mentions(planFile)).toHaveLength(2);
    expect(mentions(stripped)).toHaveLength(0);
    expect(recovered({ planFile: stripped })).toEqual(recovered());
  });
});
