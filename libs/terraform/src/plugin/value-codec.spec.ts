import fc from 'fast-check';
import { ExactNumber, hasCode, parseJson, stringifyJson } from '#core';
import { childAt, valueAt, withValueAt } from '../values/walk.js';
import { ProtoMessage } from './protobuf.js';
import { decodeMsgpack, decodeValue, encodeMsgpack, encodeValue, isNullValue } from './value-codec.js';
import { toPlainJson, toStateJson, Typed, Unknown, type PluginValue, type ValueType } from './value.js';

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const stateText = (value: PluginValue) => stringifyJson(toStateJson(value));

describe('plugin values', () => {
  it.each([
    ['an int64 beyond a double', 'd3 0020000000000001', '9007199254740993'],
    ['a small int64', 'd3 0000000000000005', '5'],
    ['a float', 'cb 3fe0000000000000', '0.5'],
    ['a tiny float, without an exponent', 'cb 3e7ad7f29abcaf48', '0.0000001'],
    ['a huge float, without an exponent', 'cb 444b1ae4d6e2ef50', '1000000000000000000000'],
    [
      'a number sent as text',
      `b6 ${Buffer.from('0.33333333333333333333').toString('hex')}`,
      '0.33333333333333333333',
    ],
  ])('reads %s', (_name, packed, text) => {
    expect(stateText(decodeMsgpack(hex(packed), 'number'))).toBe(text);
  });

  it('sends a decimal as text, because its double is another number', () => {
    expect(Buffer.from(encodeMsgpack(0.1))).toEqual(hex('a3 302e31'));
  });

  it('keeps unknowns, refinements, dynamic types, odd keys and a byte-order mark through a round trip', () => {
    const type: ValueType = ['map', 'dynamic'];
    const value = Object.fromEntries<PluginValue>([
      ['__proto__', new Typed('string', `\ufeff${'x'.repeat(300)}`)],
      ['plain', new Unknown()],
      ['refined', new Typed('string', new Unknown(hex('81 01 c2')))],
      [
        'list',
        new Typed(['tuple', ['number', 'number', 'bool']], [2 ** 40, new ExactNumber('1'.repeat(30)), true]),
      ],
    ]);
    const decoded = decodeValue(encodeValue(value), type);
    expect(encodeMsgpack(decoded)).toEqual(encodeMsgpack(value));
    expect(childAt(decoded, '__proto__')).toEqual(childAt(value, '__proto__'));
    expect(valueAt(decoded, ['list', 0])).toBe(2 ** 40);
    expect(childAt(decoded, 'plain')).toBeInstanceOf(Unknown);
  });

  it('reads a JSON DynamicValue and writes it back as a state file would', () => {
    const json = '{"a":{"value":[9007199254740993],"type":["list","number"]},"b":null}';
    const value = decodeValue(ProtoMessage.of({ 2: json }), ['map', 'dynamic']);
    expect(stateText(value)).toBe(json);
    expect(toPlainJson(value)).toEqual(parseJson('{"a":[9007199254740993],"b":null}'));
    expect(stateText(withValueAt(value, ['a', 0], 1))).toContain('"value":[1],"type"');
  });

  it('tells null without a schema', () => {
    const messages = [encodeValue(null), ProtoMessage.empty, ProtoMessage.of({ 2: 'null' }), encodeValue({})];
    expect(messages.map(isNullValue)).toEqual([true, true, true, false]);
  });

  it('refuses a value nested without end', () => {
    const level = Buffer.concat([hex('92 c4 09'), Buffer.from('"dynamic"')]);
    const bytes = Buffer.concat([...Array(50_000).fill(level), hex('c0')]);
    expect(() => decodeMsgpack(bytes, 'dynamic')).toThrow(/nested/);
  });

  it('reads any bytes or calls them malformed', () => {
    const types = fc.constantFrom<ValueType>('dynamic', 'number', ['list', 'string'], ['map', 'bool']);
    const property = fc.property(fc.uint8Array({ maxLength: 6 }), types, (bytes, type) => {
      try {
        return decodeMsgpack(bytes, type) !== undefined;
      } catch (error) {
        return hasCode(error, 'malformed_value');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

it('packs half of a surrogate pair as U+FFFD, so that a provider gets UTF-8', () => {
  expect(encodeMsgpack({ '\udc00': 'a\ud800😀' })).toEqual(encodeMsgpack({ '\ufffd': 'a\ufffd😀' }));
  expect(Buffer.from(encodeMsgpack('😀')).toString('hex')).toBe('a4f09f9880');
});
