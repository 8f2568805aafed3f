import { StateDraft } from '#terraform';
import { stateDifferences } from './compare.js';

const stateWith = (size: number) => {
  const resources = ['managed', 'data'].map((mode) => ({
    ...{ module: 'module.data', mode, type: 'thing', name: 'a' },
    instances: [{ attributes: { size } }],
  }));
  return StateDraft.parse(Buffer.from(JSON.stringify({ version: 4, resources })));
};

it('leaves data sources out of a run that was cut short, but not a module named data', () => {
  expect(stateDifferences(stateWith(1), stateWith(2), { onlyObjects: true })).toEqual([
    { address: 'module.data.thing.a', difference: 'changed', fields: ['size'] },
  ]);
});
