import { rotateMasterKey } from '../../../libs/features/access/rotate-master-key.js';
import type { Model } from '../model/model.js';
import type { Command, Envelope } from './command.js';

/** The audit and later queries check what it leaves. */
export function rebuild(on: Envelope, model: Model): Command<number> {
  const known = model.states.reduce((events, { moments }) => events + moments.length - 1, 0);
  return {
    ...on,
    name: 'rebuild',
    perform: ({ models }) => models.rebuild(),
    promises: (events) => events >= known,
  };
}

export function rebuildState(on: Envelope): Command<number> {
  const known = on.state.moments.length - 1;
  return {
    ...on,
    name: 'rebuild state',
    perform: ({ models }) => models.rebuild(on.state.name),
    promises: (events) => events >= known,
  };
}

/** Once it has succeeded, every server that starts is given the new key alone. */
export function rotate(on: Envelope, model: Model): Command<unknown> {
  return {
    ...on,
    name: 'rotate',
    async perform({ ledger }, caller) {
      await rotateMasterKey(ledger, caller);
      model.rotated = true;
    },
    promises: () => model.recordedRotations > 0,
    refusals: { no_new_master_key: () => model.rotated },
  };
}
