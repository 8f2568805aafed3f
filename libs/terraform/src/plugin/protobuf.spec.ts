import fc from 'fast-check';
import { hasCode } from '#core';
import { ProtoMessage } from './protobuf.js';

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');

describe('ProtoMessage', () => {
  it('reads the examples of the protobuf encoding guide', () => {
    expect(ProtoMessage.parse(hex('08 96 01')).integer(1)).toBe(150);
    expect(ProtoMessage.parse(hex('12 07 74 65 73 74 69 6e 67')).string(2)).toBe('testing');
    expect(ProtoMessage.parse(hex('1a 03 08 96 01')).message(3).integer(1)).toBe(150);
  });

  it('keeps fields that it does not know through an edit', () => {
    const unknown = '19 0102030405060708 25 01020304 28 ffffffffffffffffff01';
    const edited = ProtoMessage.parse(hex(`0a 01 61 ${unknown}`)).with(1, 'bc');
    expect(edited.encode()).toEqual(hex(`0a 02 6263 ${unknown}`));
  });

  it('restores the original bytes when an added field is removed', () => {
    const original = ProtoMessage.of({ 1: 'a', 4: ['x', 'y'], 300: 2 ** 40 });
    const added = original.with(3, true);
    expect(ProtoMessage.parse(added.encode()).integer(300)).toBe(2 ** 40);
    expect(added.repeatedBytes(4).map(String)).toEqual(['x', 'y']);
    expect(added.with(3, undefined).encode()).toEqual(original.encode());
  });

  it('parses any bytes or calls them malformed', () => {
    const property = fc.property(fc.uint8Array(), (bytes) => {
      try {
        return ProtoMessage.parse(bytes)
          .with(2 ** 28, undefined)
          .encode()
          .equals(bytes);
      } catch (error) {
        return hasCode(error, 'malformed_protobuf');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
