import fc from 'fast-check';
import { readable } from '../../../../test/support/state-files.js';
import { stateFixture } from '../../../../test/support/states.js';
import { compareStates } from './compare.js';
import { editState } from './edit.js';
import { objectName } from './scanned-state.js';

describe.each(['terraform-1.15-rich-tainted-deposed', 'tofu-1.11-rich-tainted-deposed'])(
  'editing %s',
  (name) => {
    const state = readable(stateFixture(name));
    const serial = state.serial!;

    it('writes a taint exactly as the engine does', () => {
      const tainted = state.entries.filter((entry) => entry.tainted);
      const clean = readable(editState(state, { serial, untaint: tainted }));
      expect(clean.entries.filter((entry) => entry.tainted)).toEqual([]);
      const taint = clean.entries.filter((_, position) => state.entries[position].tainted);
      expect(editState(clean, { serial, taint }).toString()).toBe(state.bytes.toString());
    });

    it('changes serial and lineage and nothing else', () => {
      expect(editState(state, { serial: '18446744073709551615', lineage: 'other' }).toString()).toBe(
        state.bytes
          .toString()
          .replace(/("serial": ?)\d+/, '$118446744073709551615')
          .replace(state.lineage!, 'other'),
      );
    });

    it('removes any set of objects, with the resources that become empty', () => {
      fc.assert(
        fc.property(fc.subarray(state.entries), (remove) => {
          const edited = readable(editState(state, { serial, remove }), state);
          expect(edited.entries.map(objectName)).toEqual(
            state.entries.filter((e) => !remove.includes(e)).map(objectName),
          );
          expect(compareStates(state, edited)).toHaveLength(remove.length);
          expect(edited.bytes.toString()).not.toMatch(/"instances": ?\[\s*\]/);
        }),
        { seed: 7, examples: [[state.entries]] },
      );
    });
  },
);

it('taints only the current object of a format 3 entry, and removes none', () => {
  const state = readable(stateFixture('terraform-0.11-v3-tainted-deposed'));
  const current = state.entries.filter((entry) => entry.address === 'null_resource.cbd' && !entry.deposed);
  const edited = readable(editState(state, { serial: '5', untaint: current }));
  expect(compareStates(state, edited)).toMatchObject([
    { after: { address: 'null_resource.cbd', tainted: false } },
  ]);
  expect(() => editState(state, { serial: '5', remove: current })).toThrow(/format 3/);
});

it('adds a serial and a lineage that are missing', () => {
  const edited = editState(readable('{"version":4}'), { serial: '1', lineage: 'l' });
  expect(JSON.parse(edited.toString())).toEqual({ version: 4, serial: 1, lineage: 'l' });
});
