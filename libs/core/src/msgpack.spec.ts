import { encode, ExtData } from '@msgpack/msgpack';
import fc from 'fast-check';
import { isWholeMsgpack } from './msgpack.js';

const SIZES = [0, 1, 2, 3, 4, 8, 15, 16, 31, 32, 255, 256, 65_536];

function expectWholeOnlyAsItIs(bytes: Uint8Array): void {
  const forms = [bytes, bytes.subarray(0, -1), Buffer.concat([bytes, Buffer.of(0)])];
  expect(forms.map(isWholeMsgpack)).toEqual([true, false, false]);
}

describe('whole MessagePack', () => {
  it('is whatever the library writes, and not a byte more or less', () => {
    for (const size of SIZES) {
      const [bytes, list] = [new Uint8Array(size), new Array(size).fill(null)];
      const sized = [bytes, 'x'.repeat(size), new ExtData(1, bytes), list, { ...list }];
      const numbers = [size, -size, size ** 3, -(size ** 3), size / 3];
      expectWholeOnlyAsItIs(encode([sized, numbers]));
    }
    expectWholeOnlyAsItIs(encode(0.5, { forceFloat32: true }));
    fc.assert(
      fc.property(fc.jsonValue(), (value) => expectWholeOnlyAsItIs(encode(value))),
      { seed: 1 },
    );
  });

  it.each(['ddffffffff', 'dc0003dc0003dc0003000000', 'dbffffffff', 'dd00', 'c1'])('is not %s', (hex) => {
    expect(isWholeMsgpack(Buffer.from(hex, 'hex'))).toBe(false);
  });
});
