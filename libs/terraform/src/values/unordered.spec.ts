import { equalIgnoringOrder, unorderedText } from './unordered.js';

it('keeps the text whose fingerprints are in stored drift events', () => {
  const value = { z: [2, 10, ''], b: '{"y": [true], "x": null}', a: {}, c: '[]', d: 0 };
  expect(unorderedText(value)).toBe('{"b":{"y":[true]},"c":,"d":0,"z":[,10,2]}');
});

it.each([
  [{ a: [{ b: [1, 2] }, 3] }, { a: [3, { b: [2, 1] }] }, true],
  [[1, 1, 2], [1, 2, 2], false],
  [{ a: null }, { a: '' }, false],
  ['[1,2]', '[2,1]', false],
])('%j and %j are equal but for order: %s', (a, b, expected) => {
  expect(equalIgnoringOrder(a, b)).toBe(expected);
});
