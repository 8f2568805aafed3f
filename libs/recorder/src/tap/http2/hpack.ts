// Header compression, RFC 7541.
import { ProtocolError } from './frames.js';

export type Headers = ReadonlyMap<string, string>;

type Field = readonly [name: string, value: string];

const MAX_TABLE_BYTES = 4096;
const FIELD_OVERHEAD_BYTES = 32;
const MAX_INTEGER_SHIFT = 21;

/** Appendix A. */
const STATIC_TABLE = `:authority :method=GET :method=POST :path=/ :path=/index.html :scheme=http :scheme=https
  :status=200 :status=204 :status=206 :status=304 :status=400 :status=404 :status=500 accept-charset
  accept-encoding=gzip,_deflate accept-language accept-ranges accept access-control-allow-origin age allow
  authorization cache-control content-disposition content-encoding content-language content-length
  content-location content-range content-type cookie date etag expect expires from host if-match
  if-modified-since if-none-match if-range if-unmodified-since last-modified link location max-forwards
  proxy-authenticate proxy-authorization range referer refresh retry-after server set-cookie
  strict-transport-security transfer-encoding user-agent vary via www-authenticate`
  .split(/\s+/)
  .map((entry): Field => {
    const [name = '', value = ''] = entry.split('=');
    return [name, value.replace('_', ' ')];
  });

/**
 * Appendix B, as the characters of each code length: the code is canonical, so their order gives the rest.
 * It ends with the last of printable ASCII, which is all that gRPC allows in a header.
 */
const HUFFMAN: Readonly<Record<number, string>> = {
  5: '012aceiost',
  6: ' %-./3456789=A_bdfghlmnpru',
  7: ':BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz',
  8: '&*,;XZ',
  10: '!"()?',
  11: "'+|",
  12: '#>',
  13: '\0$@[]~',
  14: '^}',
  15: '<`{',
  19: '\\',
};
const MAX_CODE_BITS = 19;

function decodeHuffman(bytes: Buffer): string {
  let [text, bits, rank] = ['', 0, 0];
  for (const byte of bytes) {
    for (let shift = 7; shift >= 0; shift--) {
      const characters = HUFFMAN[++bits] ?? '';
      rank = 2 * rank + ((byte >> shift) & 1);
      if (rank < characters.length) [text, bits, rank] = [text + characters.charAt(rank), 0, 0];
      else if (bits < MAX_CODE_BITS) rank -= characters.length;
      else throw new ProtocolError('a header is not ASCII');
    }
  }
  return text;
}

/** Reads the header blocks of one connection, each of which may refer to the ones before. */
export class HeaderDecoder {
  /** Newest first. */
  private readonly table: Field[] = [];
  private tableBytes = 0;
  private capacity = MAX_TABLE_BYTES;
  private block: Buffer = Buffer.alloc(0);
  private offset = 0;

  decode(block: Buffer): Headers {
    const headers = new Map<string, string>();
    this.block = block;
    for (this.offset = 0; this.offset < block.length;) {
      const first = block.readUInt8(this.offset);
      if (first & 0x80) headers.set(...this.field(this.integer(7)));
      else if (first & 0x40) headers.set(...this.remember(this.literal(6)));
      else if (first & 0x20) this.resize(Math.min(this.integer(5), MAX_TABLE_BYTES));
      else headers.set(...this.literal(4));
    }
    return headers;
  }

  private field(index: number): Field {
    const field = STATIC_TABLE[index - 1] ?? this.table[index - 1 - STATIC_TABLE.length];
    if (!field) throw new ProtocolError('a header refers to one that is not known');
    return field;
  }

  private literal(prefixBits: number): Field {
    const index = this.integer(prefixBits);
    return [index === 0 ? this.string() : this.field(index)[0], this.string()];
  }

  private remember(field: Field): Field {
    this.table.unshift(field);
    this.tableBytes += sizeOf(field);
    this.resize(this.capacity);
    return field;
  }

  private resize(capacity: number): void {
    this.capacity = capacity;
    while (this.tableBytes > capacity) this.tableBytes -= sizeOf(this.table.pop() ?? ['', '']);
  }

  private byte(): number {
    const byte = this.block[this.offset++];
    if (byte === undefined) throw new ProtocolError('a header is cut off');
    return byte;
  }

  private integer(prefixBits: number): number {
    const full = (1 << prefixBits) - 1;
    let value = this.byte() & full;
    if (value < full) return value;
    for (let shift = 0; shift <= MAX_INTEGER_SHIFT; shift += 7) {
      const byte = this.byte();
      value += (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw new ProtocolError('a header is too long');
  }

  private string(): string {
    const isCoded = (this.block[this.offset] ?? 0) >= 0x80;
    const length = this.integer(7);
    const bytes = this.block.subarray(this.offset, (this.offset += length));
    if (bytes.length < length) throw new ProtocolError('a header is cut off');
    return isCoded ? decodeHuffman(bytes) : bytes.toString('latin1');
  }
}

function sizeOf([name, value]: Field): number {
  return name.length + value.length + FIELD_OVERHEAD_BYTES;
}

function lengthOf({ length }: string): string {
  if (length < 0x7f) return String.fromCharCode(length);
  let [text, rest] = ['\x7f', length - 0x7f];
  for (; rest >= 0x80; rest >>= 7) text += String.fromCharCode((rest & 0x7f) | 0x80);
  return text + String.fromCharCode(rest);
}

/** Plain literals refer to nothing, so a block can be made once and sent on any connection. */
export function encodeHeaders(headers: Readonly<Record<string, string>>): Buffer {
  const fields = Object.entries(headers).map(
    ([name, value]) => `\0${lengthOf(name)}${name}${lengthOf(value)}${value}`,
  );
  return Buffer.from(fields.join(''), 'latin1');
}
