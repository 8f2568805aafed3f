import fc from 'fast-check';
import { readable } from '../../../../test/support/state-files.js';
import { stateFixture } from '../../../../test/support/states.js';
import { compareStates } from './compare.js';
import { deposedKey } from './draft-object.js';
import { objectName, type ReadableState, type StateEntry } from './scanned-state.js';
import { StateDraft } from './state-draft.js';

function withTaints(state: ReadableState, entries: StateEntry[], tainted: boolean): Buffer {
  const draft = StateDraft.of(state);
  for (const { address } of entries) draft.setTaint(address, tainted);
  return draft.toBytes();
}

function without(state: ReadableState, entries: StateEntry[]): Buffer {
  const draft = StateDraft.of(state);
  for (const { address, deposed } of entries)
    draft.set(
      address,
      draft.at(address).filter((object) => deposedKey(object) !== deposed),
    );
  return draft.toBytes();
}

describe.each(['terraform-1.15-rich-tainted-deposed', 'tofu-1.11-rich-tainted-deposed'])(
  'editing %s',
  (name) => {
    const state = readable(stateFixture(name));

    it('writes a taint exactly as the engine does', () => {
      const tainted = state.entries.filter((entry) => entry.tainted);
      const clean = readable(withTaints(state, tainted, false));
      expect(clean.entries.filter((entry) => entry.tainted)).toEqual([]);
      expect(withTaints(clean, tainted, true).toString()).toBe(state.bytes.toString());
    });

    it('changes serial and lineage and nothing else', () => {
      expect(StateDraft.of(state).toNextVersion('18446744073709551615', 'other').toString()).toBe(
        state.bytes
          .toString()
          .replace(/("serial": ?)\d+/, '$118446744073709551615')
          .replace(state.lineage!, 'other'),
      );
    });

    it('removes any set of objects, with the resources that become empty', () => {
      fc.assert(
        fc.property(fc.subarray(state.entries), (remove) => {
          const edited = readable(without(state, remove), state);
          expect(edited.entries.map(objectName)).toEqual(
            state.entries.filter((e) => !remove.includes(e)).map(objectName),
          );
          expect(compareStates(state, edited)).toHaveLength(remove.length);
          expect(edited.bytes.toString()).not.toMatch(/"instances": ?\[\s*\]/);
        }),
        { seed: 7, examples: [[state.entries]] },
      );
    });

    it('puts any set of objects back as the engine wrote them', () => {
      const whole = StateDraft.of(state);
      // This one has the map keys "10" and "9", which a JavaScript object reorders. The engine reads either order.
      const entries = state.entries.filter(({ address }) => address !== 'terraform_data.numbers');
      fc.assert(
        fc.property(fc.subarray(entries), (missing) => {
          const draft = StateDraft.parse(without(state, missing));
          for (const { address, deposed } of missing) draft.put(address, whole.find(address, deposed)!);
          expect(draft.toBytes().toString()).toBe(state.bytes.toString());
        }),
        { seed: 7, examples: [[entries]] },
      );
    });
  },
);

it('leaves the spacing and the spelling of the other resources alone', () => {
  const resource = (name: string) =>
    `{"mode":"managed","type":"t","name":"${name}","provider":"p","instances":[{"attributes":{"n":1.50}}]}`;
  const odd = `{ "instances": [ {"attributes": {"n": 1e3, "s": "\\u0041"}} ], "name": "a", "type": "t", "mode": "managed" }`;
  const file = (...resources: string[]) => `{"version":4, "resources":[${resources.join()}] }`;
  const draft = StateDraft.parse(Buffer.from(file(odd, resource('b'))));
  draft.set('t.c', draft.at('t.b'));
  draft.set('t.b', []);
  expect(draft.toBytes().toString()).toBe(file(odd, resource('c')));
});

it('taints only the current object of a format 3 entry, and removes none', () => {
  const state = readable(stateFixture('terraform-0.11-v3-tainted-deposed'));
  const current = state.entries.filter((entry) => entry.address === 'null_resource.cbd' && !entry.deposed);
  expect(compareStates(state, readable(withTaints(state, current, false)))).toMatchObject([
    { after: { address: 'null_resource.cbd', tainted: false } },
  ]);
  expect(() => without(state, current)).toThrow(/format 3/);
});

it('adds a serial and a lineage that are missing', () => {
  const edited = StateDraft.of(readable('{"version":4}')).toNextVersion('1', 'l');
  expect(JSON.parse(edited.toString())).toEqual({ version: 4, serial: 1, lineage: 'l' });
});
