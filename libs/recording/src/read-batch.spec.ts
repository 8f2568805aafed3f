import { readBatch } from './read-batch.js';

function declaring(rule: object): Buffer {
  const rules = [{ types: [], targets: ['x.a'], writeOnly: [{ path: 'a[*].b' }], unordered: [], ...rule }];
  return Buffer.from(JSON.stringify({ first: 0, records: [{ type: 'RulesDeclared', at: 0, rules }] }));
}

it('takes only rules that the projections can read', () => {
  expect(readBatch(declaring({})).records).toHaveLength(1);
  for (const rule of [
    { targets: ['x.a['] },
    { writeOnly: [{ path: 'a[' }] },
    { unordered: [{ path: 'a[' }] },
  ])
    expect(() => readBatch(declaring(rule))).toThrow('has no valid "rules"');
});

it.each([
  ['nested too deeply', `"at":1,"x":${'['.repeat(5000)}1.0${']'.repeat(5000)}`],
  ['"type" and "at"', '"at":1.50'],
])('refuses a batch that could be stored but not read back: %s', (problem, fields) => {
  expect(() => readBatch(Buffer.from(`{"first":0,"records":[{"type":"Other",${fields}}]}`))).toThrow(problem);
});
