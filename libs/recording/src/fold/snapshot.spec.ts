import {
  answered,
  CREATE,
  CREATE_FIRST,
  DELETE,
  FORGET,
  NO_OP,
  outcomeOf,
  recover,
  refused,
  REPLACE,
  reported,
  started,
  UPDATE,
} from '../../../../test/support/one-change.js';

// The snapshots have the shapes that the kill sweep sees: Terraform's starts from the prior state, and
// OpenTofu's from the stored one.
const [A, DEPOSED, OLDER] = ['x_t.a', 'x_t.a 0000000d', 'x_t.a 00000001'];
const FAILED = { type: 'RunFinished', exitCode: 1 };

describe.each([
  ['ids of their own', { id: 'old' }, { id: 'new' }],
  ['the same id', { id: 'name' }, { id: 'name' }],
  ['a placeholder id', { id: 'none' }, { id: 'none' }],
  ['no id', {}, {}],
])('objects with %s', (_, oldId, newId) => {
  const [stale, old, fresh] = [
    { ...oldId, v: 0 },
    { ...oldId, v: 1 },
    { ...newId, v: 2 },
  ];
  const states = { stored: { [A]: stale }, prior: { [A]: old } };

  describe.each([
    ['OpenTofu', stale],
    ['Terraform', old],
  ])('after a snapshot in which %s has not reached them', (_, copy) => {
    const outcome = (action: number, records: any[][], more?: object) =>
      outcomeOf({ ...states, saved: { [A]: copy }, action, records: records.flat(), ...more });

    it.each([
      ['a delete', DELETE, [answered('delete', null)], {}, []],
      ['a delete in flight', DELETE, [started('delete')], { [A]: copy }, ['unanswered delete']],
      ['an update', UPDATE, [answered('update', fresh)], { [A]: fresh }, []],
      ['an update in flight', UPDATE, [started('update')], { [A]: copy }, ['unanswered update']],
      [
        'half a replacement',
        REPLACE,
        [answered('delete', null), started('create')],
        {},
        ['unanswered create'],
      ],
      [
        'a replacement by its like',
        REPLACE,
        [answered('delete', null), answered('create', old)],
        { [A]: old },
        [],
      ],
      ['a first create in flight', CREATE_FIRST, [started('create')], { [A]: copy }, ['unanswered create']],
      ['a first create', CREATE_FIRST, [answered('create', fresh)], { [A]: fresh, 'x_t.a deposed': old }, []],
      ['its delete', CREATE_FIRST, [answered('create', fresh), answered('delete', null)], { [A]: fresh }, []],
      [
        'its refused delete',
        CREATE_FIRST,
        [answered('create', fresh), refused('delete', old)],
        { [A]: fresh, 'x_t.a deposed': old },
        [],
      ],
      [
        'a first create that failed half-way',
        CREATE_FIRST,
        [refused('create', fresh)],
        { 'x_t.a tainted': fresh, 'x_t.a deposed': old },
        [],
      ],
    ])('recovers %s', (_, action, records, objects, doubts) => {
      expect(outcome(action, records)).toEqual({ objects, doubts });
    });

    it('does not take the old object for the result of an untapped create', () => {
      const records = [reported('delete', 'apply_complete'), reported('create', 'apply_complete')];
      expect(outcome(REPLACE, records, { tapped: false })).toEqual({
        objects: {},
        doubts: ['untapped create'],
      });
    });
  });

  it('keeps the untapped replacement that the engine saved', () => {
    const records = [...reported('create', 'apply_complete'), ...reported('delete', 'apply_complete')];
    const saved = { [A]: fresh, [DEPOSED]: old };
    expect(outcomeOf({ ...states, action: CREATE_FIRST, tapped: false, records, saved })).toEqual({
      objects: { [A]: fresh },
      doubts: [],
    });
  });

  it('makes the deposed object current again when its replacement is refused', () => {
    const run = { ...states, action: CREATE_FIRST, saved: { [DEPOSED]: old } };
    expect(outcomeOf({ ...run, records: refused('create', null) }).objects).toEqual({ [A]: old });
  });

  it('does not take an object that the refresh found gone for the one in flight', () => {
    for (const saved of [states.stored, undefined]) {
      const run = { action: CREATE, stored: states.stored, saved, records: started('create') };
      expect(outcomeOf(run)).toEqual({ objects: {}, doubts: ['unanswered create'] });
    }
  });

  it('adds a late result to what an earlier recovery refreshed', () => {
    const run = {
      ...states,
      action: UPDATE,
      records: answered('update', fresh),
      later: states.prior,
      since: 2,
    };
    expect(outcomeOf(run).objects).toEqual({ [A]: fresh });
  });

  it('adds a late object that is like the one that an earlier recovery removed', () => {
    const records = [...answered('delete', null), ...answered('create', old)];
    const run = { prior: states.prior, action: REPLACE, records, later: {}, since: 4 };
    expect(outcomeOf(run).objects).toEqual({ [A]: old });
  });

  it('sees no conflict between a refused change and a later write', () => {
    const records = refused('update', old, { request: { prior: { value: old } } });
    expect(recover({ ...states, action: UPDATE, records, later: { [A]: fresh } }).conflicts).toEqual([]);
  });

  it('keeps the second half of a replacement that a later apply made', () => {
    const run = { ...states, action: REPLACE, records: answered('delete', null), later: { [A]: fresh } };
    expect(outcomeOf(run).objects).toEqual({ [A]: fresh });
  });

  it('adds an object in place of one that both the run and a later write found gone', () => {
    const made = { ...fresh, id: 'another' };
    const run = { action: CREATE, stored: states.stored, records: answered('create', made), later: {} };
    expect(outcomeOf(run).objects).toEqual({ [A]: made });
  });
});

describe('a replacement that is like the old object', () => {
  const same = { id: 'name' };

  it('does not inherit its taint', () => {
    const prior = { 'x_t.a tainted': same };
    const records = [...answered('delete', null), ...answered('create', same)];
    expect(outcomeOf({ action: REPLACE, prior, saved: prior, records }).objects).toEqual({ [A]: same });
  });

  it('is saved without the tap only if the engine came to its own end', () => {
    const records = [...reported('delete', 'apply_complete'), ...reported('create', 'apply_complete')];
    const run = { action: REPLACE, prior: { [A]: same }, saved: { [A]: same }, tapped: false };
    const cancelled = { type: 'EngineDiagnosed', diagnostic: { summary: 'operation canceled' } };
    expect(recover({ ...run, records: [...records, FAILED] })).toMatchObject({
      state: undefined,
      doubts: [],
    });
    expect(outcomeOf({ ...run, records: [...records, cancelled, FAILED] }).doubts).toEqual([
      'untapped create',
    ]);
  });
});

describe('an older deposed object', () => {
  const [older, old, fresh] = [{ v: 0 }, { v: 1 }, { v: 2 }];
  const run = { action: CREATE_FIRST, prior: { [A]: old, [OLDER]: older } };

  it('is told from the one that the run deposed', () => {
    const left = (more: object) =>
      outcomeOf({ ...run, records: [...answered('create', fresh), ...answered('delete', null, more)] })
        .objects;
    expect(left({})).toEqual({ [A]: fresh, 'x_t.a deposed': older });
    expect(left({ deposed: '00000001' })).toEqual({ [A]: fresh, 'x_t.a deposed': old });
  });

  it('that the refresh found gone is not taken for it', () => {
    const stored = run.prior;
    const records = answered('create', fresh);
    expect(outcomeOf({ ...run, prior: { [A]: old }, stored, saved: stored, records }).objects).toEqual({
      [A]: fresh,
      'x_t.a deposed': old,
    });
  });

  it('goes without the tap when as many deletes have ended as were planned', () => {
    const [start, end] = reported('delete', 'apply_complete');
    const untapped = { ...run, action: DELETE, tapped: false };
    expect(outcomeOf({ ...untapped, records: [start, start, end, end] })).toEqual({
      objects: {},
      doubts: [],
    });
    expect(outcomeOf({ ...untapped, records: [start, start, end] })).toEqual({
      objects: { [A]: old, 'x_t.a deposed': older },
      doubts: ['unattributed delete', 'unanswered delete'],
    });
  });
});

describe("a moved object in OpenTofu's snapshot", () => {
  const [old, fresh] = [{ v: 1 }, { v: 2 }];
  const run = { action: UPDATE, prior: { [A]: old }, movedFrom: 'x_t.old' };

  it.each([
    ['the run', undefined],
    ['a later write', { 'x_t.b': {} }],
  ])('is held once after %s', (_, more) => {
    const outcome = (saved: object, records: any[]) =>
      outcomeOf({ ...run, saved, records, later: more && { ...saved, ...more } }).objects;
    expect(outcome({ 'x_t.old': old, [A]: fresh }, answered('update', fresh))).toEqual({
      [A]: fresh,
      ...more,
    });
    expect(outcome({}, [])).toEqual({ [A]: old, ...more });
  });

  it('is not taken for deleted because it has not arrived', () => {
    const outcome = outcomeOf({
      ...run,
      action: DELETE,
      saved: { 'x_t.old': old },
      records: started('delete'),
    });
    expect(outcome.doubts).toEqual(['unanswered delete']);
  });
});

it('takes from a snapshot what the engine read and forgot, and from the plan what it imported', () => {
  const prior = { [A]: {}, 'x_t.imported': { v: 1 }, 'x_t.b': { v: 1 } };
  const stored = { [A]: {}, 'x_t.b': { v: 0 }, 'data.x_t.read': { v: 0 } };
  const saved = { 'x_t.b': { v: 0 }, 'data.x_t.read': { v: 1 } };
  const records = answered('update', { v: 2 }, { address: 'x_t.b' });
  expect(outcomeOf({ action: FORGET, prior, stored, saved, records }).objects).toEqual({
    'data.x_t.read': { v: 1 },
    'x_t.b': { v: 2 },
    'x_t.imported': { v: 1 },
  });
});

it('lets one saved object account for one call without an address, and an older one for none', () => {
  const mutation = () => answered('create', { v: 1 }, { address: undefined });
  const prior = { 'x_t.older': { v: 1 } };
  const doubts = (saved: object) =>
    outcomeOf({ action: NO_OP, prior, saved, records: [...mutation(), ...mutation()] }).doubts;
  expect(doubts(prior)).toHaveLength(2);
  expect(doubts({ ...prior, [A]: { v: 1 } })).toHaveLength(1);
  expect(doubts({ ...prior, [A]: { v: 1 }, 'x_t.b': { v: 1 } })).toEqual([]);
});
