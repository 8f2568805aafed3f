import { readable, stateText } from '../../../../test/support/state-files.js';
import { compareStates } from './compare.js';
import { objectName } from './scanned-state.js';

const thing = (id: string, more: object = {}, fields: object = {}) => ({
  attributes: { id, ...more },
  ...fields,
});
const mark = (value: string) => [{ type: 'get_attr', value }];
const changes = (before: string, after: string) =>
  compareStates(readable(before), readable(after)).map((change) =>
    [
      change.kind,
      ...new Set([change.before, change.after].flatMap((entry) => (entry ? objectName(entry) : []))),
    ].join(' '),
  );

describe('comparing states', () => {
  it('ignores order, spacing and bookkeeping', () => {
    const a = thing('1', {}, { dependencies: ['p.q', 'r.s'], sensitive_attributes: [mark('a'), mark('b')] });
    const b = thing(
      '1',
      {},
      { dependencies: ['r.s', 'p.q'], sensitive_attributes: [mark('b'), mark('a')], private: 'e30=' },
    );
    expect(changes(stateText({ 'x.a': a, 'x.b': {} }), stateText({ 'x.b': {}, 'x.a': b }, {}, 0))).toEqual(
      [],
    );
  });

  it.each([
    { status: 'tainted' },
    { provider: 'provider.x.other' },
    { dependencies: ['p.q'] },
    { create_before_destroy: true },
    { sensitive_attributes: [mark('id')] },
  ])('sees %j', (fields) => {
    expect(changes(stateText({ 'x.a': thing('1') }), stateText({ 'x.a': thing('1', {}, fields) }))).toEqual([
      'updated x.a',
    ]);
  });

  it.each([
    ['a replacement', { 'x.a': thing('1') }, { 'x.a': thing('2') }, ['updated x.a']],
    ['a rename', { 'x.a': thing('none', { v: 1 }) }, { 'x.b': thing('none', { v: 1 }) }, ['moved x.a x.b']],
    [
      'a rename with a change',
      { 'x.a': thing('1') },
      { 'module.m.x.a': thing('1', { v: 1 }) },
      ['moved x.a module.m.x.a'],
    ],
    [
      'a change of type',
      { 'null_resource.a': thing('1') },
      { 'terraform_data.a': thing('1', { input: null }) },
      ['moved null_resource.a terraform_data.a'],
    ],
    [
      'a swap',
      { 'x.a': thing('1'), 'x.b': thing('2') },
      { 'x.a': thing('2'), 'x.b': thing('1') },
      ['moved x.b x.a', 'moved x.a x.b'],
    ],
    [
      'an index shift',
      { 'x.a[0]': thing('1'), 'x.a[1]': thing('2') },
      { 'x.a[0]': thing('2') },
      ['moved x.a[1] x.a[0]', 'removed x.a[0]'],
    ],
    [
      'a reused address',
      { 'x.a': thing('1') },
      { 'x.a': thing('2'), 'x.b': thing('1') },
      ['created x.a', 'moved x.a x.b'],
    ],
    [
      'a placeholder id',
      { 'x.a': thing('none', { v: 1 }) },
      { 'x.b': thing('none', { v: 2 }) },
      ['created x.b', 'removed x.a'],
    ],
    ['one id in two types', { 'x.a': thing('1') }, { 'y.a': thing('1') }, ['created y.a', 'removed x.a']],
    [
      'an id that others share',
      { 'x.a': thing('1', { v: 1 }), 'x.c': thing('1') },
      { 'x.b': thing('1', { v: 2 }), 'x.c': thing('1') },
      ['created x.b', 'removed x.a'],
    ],
    [
      'a deposed object',
      { 'x.a': thing('1') },
      { 'x.a': [thing('2'), thing('1', {}, { deposed: '0000000a' })] },
      ['updated x.a', 'created x.a (deposed object 0000000a)'],
    ],
  ])('understands %s', (_, before, after, expected) => {
    expect(changes(stateText(before), stateText(after))).toEqual(expected);
  });
});
