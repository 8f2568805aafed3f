import { keepsKnownValues } from './known-values.js';

const planned = (value: any, ...unknown: (string | number)[][]) => ({ value, unknown });

describe('keepsKnownValues', () => {
  const approved = planned({ size: 1, zones: ['a', null] }, ['id'], ['zones', 1]);

  it.each([
    ['the same plan', approved],
    ['values for what was unknown', planned({ id: 'x', size: 1, zones: ['a', 'b'] })],
  ])('accepts %s', (_what, now) => expect(keepsKnownValues(approved, now)).toBe(true));

  it.each([
    ['another value', planned({ id: 'x', size: 2, zones: ['a', 'b'] })],
    ['a value that is unknown now', planned({ id: 'x', zones: ['a', 'b'] }, ['size'])],
    ['an added key', planned({ id: 'x', size: 1, zones: ['a', 'b'], more: 1 })],
    ['an added item', planned({ id: 'x', size: 1, zones: ['a', 'b', 'c'] })],
    ['a removed item', planned({ id: 'x', size: 1, zones: ['a'] })],
    ['a reordered list', planned({ id: 'x', size: 1, zones: ['b', 'a'] })],
    ['null', planned(null)],
  ])('refuses %s', (_what, now) => expect(keepsKnownValues(approved, now)).toBe(false));

  it.each([
    [['a', 'm'], true],
    [['m'], true],
    [['a', 'b'], false],
    [['a', 'b', 'm'], false],
  ])('judges %j against a set with an unknown item', (items, kept) => {
    expect(keepsKnownValues(planned(['m', null], [1]), planned(items), ['set', 'string'])).toBe(kept);
  });
});
