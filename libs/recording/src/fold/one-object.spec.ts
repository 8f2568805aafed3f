import { answered, CREATE, recover, REPLACE, UPDATE } from '../../../../test/support/one-change.js';

describe('an object that the run created', () => {
  const beside = (id: string, later: object) =>
    recover({ action: CREATE, records: answered('create', { id, password: 'p' }), later });

  it('is known by its id where an import lacks some attributes', () => {
    expect(beside('db1', { 'x_t.b': { id: 'db1', password: null } })).toMatchObject({
      state: undefined,
      conflicts: [{ address: 'x_t.a', cause: 'held-elsewhere' }],
    });
  });

  it.each([
    ['another type', 'db1', { 'my_x_t.b': { id: 'db1', password: 'p' } }],
    ['an id that all of its type share', 'none', { 'x_t.b': { id: 'none', password: 'q' } }],
  ])('is added beside one with %s', (_, id, later) => {
    expect(beside(id, later)).toMatchObject({
      changes: [{ address: 'x_t.a', change: 'added' }],
      conflicts: [],
    });
  });
});

it.each([
  ['moved', { 'x_t.b': { size: 1 } }],
  ['destroyed', {}],
])('does not bring back an updated object without an id that was %s since', (_, later) => {
  const prior = { 'x_t.a': { size: 1 } };
  expect(recover({ action: UPDATE, prior, records: answered('update', { size: 2 }), later })).toMatchObject({
    state: undefined,
    conflicts: [{ address: 'x_t.a', cause: 'both-changed' }],
  });
});

it('recovers the delete of a moved object when that is the only result', () => {
  const moved = { action: REPLACE, prior: { 'x_t.a': { id: '1' } }, movedFrom: 'x_t.old' };
  const records = answered('delete', null);
  expect(recover({ ...moved, records }).changes).toMatchObject([{ address: 'x_t.old', change: 'removed' }]);
  expect(recover({ ...moved, records, saved: {} }).state).toBeUndefined();
});

it('doubts an untapped create whose provisioner failed, unless the engine saved it', () => {
  const doubts = (events: string[], saved?: object) => {
    const records = events.map((event) => ({
      ...{ type: 'EngineReported', event, address: 'x_t.a' },
      action: event.startsWith('apply') ? 'create' : undefined,
    }));
    return recover({ action: CREATE, tapped: false, records, saved }).doubts;
  };
  const provisioned = ['apply_start', 'provision_start', 'provision_errored', 'apply_errored'];
  expect(doubts(provisioned)).toMatchObject([{ cause: 'untapped' }]);
  expect(doubts(provisioned, { 'x_t.a': { id: '1' } })).toEqual([]);
  expect(doubts(['apply_start', 'apply_errored'], {})).toEqual([]);
});
