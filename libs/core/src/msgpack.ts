const FIXMAP = 0x80;
const FIXARRAY = 0x90;
const FIXSTR = 0xa0;
const NIL = 0xc0;
const NEGATIVE_FIXINT = 0xe0;

interface Head {
  /** The bytes of the count that follows the first byte. */
  readonly width?: number;
  /** The bytes that follow besides those counted. */
  readonly fixed?: number;
  /** How many values each one counted stands for. Without it, bytes are counted. */
  readonly values?: number;
}

const counted = (widths: number[], rest?: Head): Head[] => widths.map((width) => ({ width, ...rest }));
const fixed = (sizes: number[]): Head[] => sizes.map((size) => ({ fixed: size }));

/** By first byte, from nil on. */
const HEADS: readonly Head[] = [
  ...fixed([0, Infinity, 0, 0]), // nil, unused, false, true
  ...counted([1, 2, 4]), // bin
  ...counted([1, 2, 4], { fixed: 1 }), // ext
  ...fixed([4, 8, 1, 2, 4, 8, 1, 2, 4, 8]), // float, uint, int
  ...fixed([2, 3, 5, 9, 17]), // fixext
  ...counted([1, 2, 4]), // str
  ...counted([2, 4], { values: 1 }), // array
  ...counted([2, 4], { values: 2 }), // map
];

/**
 * Whether the bytes are one MessagePack value that holds all that it declares. The library allocates
 * an array at its declared length, so without this check a few kilobytes can ask for gigabytes.
 */
export function isWholeMsgpack(bytes: Uint8Array): boolean {
  let at = 0;
  for (let pending = 1; pending > 0; pending--) {
    const first = bytes[at++];
    if (first === undefined) return false;
    if (first < FIXMAP || first >= NEGATIVE_FIXINT) continue;
    if (first < FIXARRAY) pending += 2 * (first - FIXMAP);
    else if (first < FIXSTR) pending += first - FIXARRAY;
    else if (first < NIL) at += first - FIXSTR;
    else {
      const { width = 0, fixed = 0, values } = HEADS[first - NIL] ?? {};
      let count = 0;
      for (const end = at + width; at < end; at++) count = count * 256 + (bytes[at] ?? 0);
      if (values) pending += count * values;
      else at += count + fixed;
    }
  }
  return at === bytes.length;
}
