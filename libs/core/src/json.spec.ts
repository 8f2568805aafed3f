import fc from 'fast-check';
import { ExactNumber, jsonEqual, parseJson, stringifyJson } from './json.js';

describe('JSON with exact numbers', () => {
  it.each([
    '9007199254740993',
    '-9223372036854775809',
    '0.000000000000000000000000000001',
    '1e999',
    '1.50',
    '1.0',
    '1e3',
    '-0',
  ])('keeps %s as written', (number) => {
    const text = `{"a":[${number},"${number}",1],"b\\\\":${number}}`;
    expect(parseJson(text)).toEqual({
      a: [new ExactNumber(number), number, 1],
      'b\\': new ExactNumber(number),
    });
    expect(stringifyJson(parseJson(text))).toBe(text);
    expect(parseJson(number)).toEqual(new ExactNumber(number));
    expect(parseJson(`\n [\n\t${number} ]`)).toEqual([new ExactNumber(number)]);
  });

  it('treats __proto__ as an ordinary key', () => {
    const text = '{"__proto__":{"n":9007199254740993}}';
    expect(stringifyJson(parseJson(text))).toBe(text);
    expect(jsonEqual(parseJson('{"__proto__":{}}'), parseJson('{"other":{}}'))).toBe(false);
  });

  it('agrees with the native functions on ordinary values', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const text = JSON.stringify(value, null, 2);
        expect(stringifyJson(parseJson(text), '  ')).toBe(text);
        expect(jsonEqual(parseJson(text), JSON.parse(text))).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

describe('text that parseJson refuses', () => {
  const nested = (depth: number) => `${'[{"a":'.repeat(depth / 2)}1.0${'}]'.repeat(depth / 2)}`;

  it('is not quoted, as it may be a secret', () => {
    expect(() => parseJson('CANARY')).toThrow(
      expect.objectContaining({ code: 'bad_json', message: 'The text is not valid JSON.', cause: undefined }),
    );
  });

  it('is nested too deeply to be walked', () => {
    expect(stringifyJson(parseJson(nested(1100)))).toBe(nested(1100));
    expect(() => parseJson(nested(1102))).toThrow(expect.objectContaining({ code: 'json_too_deep' }));
  });
});
