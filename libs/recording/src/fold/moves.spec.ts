import { PlanFile, StateDraft } from '#terraform';
import {
  answered,
  CREATE,
  NO_OP,
  planFileOf,
  started,
  stateOf,
} from '../../../../test/support/one-change.js';
import { Adopter } from './adopt.js';
import { recoverState } from './recover.js';

const [OLD, NEW] = [{ id: 'old' }, { id: 'new' }];

/** A plan that creates `x_t.a`, and moves an object to `x_t.kept`. */
function planMoving(from: string) {
  const stored = { [from]: OLD };
  const planFile = planFileOf(
    [
      { action: CREATE, address: 'x_t.a' },
      { action: NO_OP, address: 'x_t.kept', movedFrom: from },
    ],
    { 'x_t.kept': { ...OLD, refreshed: true } },
    stored,
  );
  const recover = (records: any[], later?: any) =>
    recoverState({
      ...{ planFile, records, tapped: true, since: 0, reported: 0 },
      ...{ stored: stateOf(stored), later: later && stateOf(later) },
    }).state;
  const adopt = (objects: any = stored) => {
    const state = StateDraft.parse(stateOf(objects));
    const object = { value: NEW, schemaVersion: 0 };
    new Adopter(PlanFile.open(planFile)).place(state, { address: 'x_t.a', object, tainted: false });
    return state;
  };
  return { recover, adopt };
}

const held = (state?: StateDraft) =>
  state && Object.fromEntries(state.addresses().map((at) => [at, state.find(at)?.instance.attributes]));

describe("a plan's pending move", () => {
  const { recover, adopt } = planMoving('x_t.from');
  const later = { 'x_t.from': { ...OLD, edited: true } };

  it('is made with an adoption', () => {
    expect(held(adopt())).toEqual({ 'x_t.a': NEW, 'x_t.kept': OLD });
  });

  it('is made with a result that is merged onto a later write', () => {
    expect(held(recover(answered('create', NEW), later))).toEqual({
      'x_t.a': NEW,
      'x_t.kept': later['x_t.from'],
    });
  });

  it('is written when a create is in doubt, and not for an update', () => {
    expect(recover(started('create'))?.addresses()).toEqual(['x_t.kept']);
    expect(held(recover(started('create'), later))).toEqual({ 'x_t.kept': later['x_t.from'] });
    expect(recover(started('update'), later)).toBeUndefined();
  });

  it('is left when its target is taken or its source is gone', () => {
    const both = { 'x_t.from': OLD, 'x_t.kept': { id: 'other' } };
    expect(held(adopt(both))).toEqual({ ...both, 'x_t.a': NEW });
    expect(held(adopt({}))).toEqual({ 'x_t.a': NEW });
  });

  it('to another type takes what the provider made of that very object', () => {
    const { adopt } = planMoving('x_u.from');
    expect(held(adopt())).toEqual({ 'x_t.a': NEW, 'x_t.kept': { ...OLD, refreshed: true } });
    const replaced = { 'x_u.from': { id: 'other' } };
    expect(held(adopt(replaced))).toEqual({ ...replaced, 'x_t.a': NEW });
  });
});
