import { zipSync } from 'fflate';
import { recoverState } from './recover.js';

// The plans are built by hand, since no offline provider has objects without an id.
const SOURCE = 'registry.terraform.io/hashicorp/x';
const PROVIDER = `provider["${SOURCE}"]`;
const [CREATE, UPDATE, REPLACE] = [1, 3, 6];

function stateOf(objects: Record<string, object>): Buffer {
  const resources = Object.entries(objects).map(([address, attributes]) => {
    const [type, name] = address.split('.');
    return { mode: 'managed', type, name, provider: PROVIDER, instances: [{ attributes }] };
  });
  return Buffer.from(JSON.stringify({ version: 4, serial: 1, lineage: 'l', outputs: {}, resources }));
}

function field(number: number, ...parts: any[]): Buffer {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.from([(number << 3) | 2, bytes.length, ...bytes]);
}

/** Recovers a run that planned one change, to `x_t.a`. */
function recover({ action, prior = {}, movedFrom, records, later, saved, tapped = true }: any) {
  const change = [field(8, PROVIDER), field(9, [8, action]), field(13, 'x_t.a')];
  const tfplan = field(3, ...change, movedFrom ? field(14, movedFrom) : []);
  const base = movedFrom ? { [movedFrom]: prior['x_t.a'] } : prior;
  return recoverState({
    planFile: zipSync({ tfstate: stateOf(prior), tfplan }),
    records: [{ type: 'ApplyStarted' }, ...records],
    base: { bytes: stateOf(saved ?? base), writtenByRun: saved !== undefined },
    later: later && stateOf(later),
    ...{ tapped, since: 0, reported: 0 },
  });
}

const answered = (operation: string, value: object | null) => [
  { type: 'CallStarted', call: 1, operation, address: 'x_t.a', provider: SOURCE },
  { type: 'CallSucceeded', call: 1, object: { value, schemaVersion: 0 } },
];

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
