import { ExactNumber } from '#core';
import { readable, stateText } from '../../../../test/support/state-files.js';
import { stateFixture } from '../../../../test/support/states.js';
import { readEntry, readOutput } from './read-object.js';

function objectIn(bytes: Buffer | string, address: string, deposed?: string) {
  const state = readable(bytes);
  return readEntry(
    state,
    state.entries.find((entry) => entry.address === address && entry.deposed === deposed)!,
  );
}
const objectOf = (fields: object) => objectIn(stateText({ 'module.m[0].x.y': fields }), 'module.m[0].x.y');
const attribute = (value: string) => ({ type: 'get_attr', value });
const index = (value: unknown) => ({ type: 'index', value: { value, type: 'string' } });

describe('reading objects', () => {
  const rich = stateFixture('terraform-1.15-rich-clean');

  it('unwraps dynamic values, so that marks lead to them, and keeps every digit', () => {
    expect(objectIn(rich, 'terraform_data.sens')).toMatchObject({
      attributes: { input: { list: ['open', 'example-secret'] } },
      sensitivePaths: [['input', 'list', 1]],
    });
    expect(objectIn(rich, 'terraform_data.numbers').attributes.input).toMatchObject({
      big: new ExactNumber('9007199254740993'),
    });
  });

  it('leaves a real object with a type and a value alone', () => {
    const attributes = { parameter: { type: 'string', value: 'a' } };
    expect(objectOf({ attributes }).attributes).toEqual(attributes);
  });

  it.each([
    [[attribute('set'), index({ name: 'a' }), attribute('name')], ['set']],
    [[attribute('set'), index('member')], ['set']],
    [[attribute('set'), { type: 'future' }], ['set']],
    [[attribute('sorted'), attribute('key')], ['sorted']],
    [
      [attribute('absent'), attribute('key')],
      ['absent', 'key'],
    ],
    ['nonsense', []],
  ])('hides the parent of a mark that it cannot follow (%#)', (mark, path) => {
    const attributes = {
      set: [{ name: 'a' }],
      sorted: { type: ['map', 'string'], value: { key: 'secret' } },
    };
    expect(objectOf({ attributes, sensitive_attributes: [mark] }).sensitivePaths).toEqual([path]);
  });

  it('expands flat attributes', () => {
    const attributes_flat = {
      ...{ 'tags.%': '2', 'tags.a.b': 'x', 'tags.__proto__': 'y', 'none.#': '0', 'old.#': '1', 'old.k': 'v' },
      ...{
        'rule.#': '2',
        'rule.10.port': '443',
        'rule.9.port': '80',
        'rule.9.cidr.#': '1',
        'rule.9.cidr.0': 'c',
      },
    };
    expect(JSON.stringify(objectOf({ attributes: undefined, attributes_flat }).attributes)).toBe(
      '{"tags":{"a.b":"x","__proto__":"y"},"none":[],"old":{"k":"v"},"rule":[{"port":"80","cidr":["c"]},{"port":"443"}]}',
    );
  });

  it('makes legacy dependencies absolute', () => {
    expect(objectOf({ depends_on: ['a.b.*', 'a.b[1]', 'data.a.b.0', 'module.n.out'] }).dependencies).toEqual([
      'module.m.a.b',
      'module.m.data.a.b',
      'module.m.module.n',
    ]);
  });

  it('reads format 3 as the engine upgrades it', () => {
    const legacy = stateFixture('terraform-0.11-v3-tainted-deposed');
    const upgraded = readable(stateFixture('terraform-1.15-upgraded-from-v3-attributes-flat'));
    for (const entry of upgraded.entries) {
      expect(objectIn(legacy, entry.address, entry.deposed).attributes).toEqual(
        readEntry(upgraded, entry).attributes,
      );
    }
    const outputs = readable(legacy).outputs.map(({ start, end }) => readOutput(legacy.subarray(start, end)));
    expect(outputs).toMatchObject([{ sensitive: false }, { sensitive: true, value: 'PEoeZ)yerxDL' }]);
  });
});
