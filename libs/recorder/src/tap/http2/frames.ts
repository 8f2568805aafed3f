// The framing of RFC 9113.

export const FRAME = {
  data: 0,
  headers: 1,
  reset: 3,
  settings: 4,
  ping: 6,
  goAway: 7,
  windowUpdate: 8,
  continuation: 9,
} as const;

export const FLAG = { endStream: 1, ack: 1, endHeaders: 4, padded: 8, priority: 0x20 } as const;

/** What every peer must accept, and all that we do. */
export const MAX_FRAME_BYTES = 16_384;

const HEAD_BYTES = 9;
const PRIORITY_BYTES = 5;

export interface Frame {
  readonly type: number;
  readonly flags: number;
  readonly stream: number;
  /** Without padding and priority. */
  readonly payload: Buffer;
}

export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';
}

export function frameHead(type: number, flags: number, stream: number, length: number): Buffer {
  const head = Buffer.allocUnsafe(HEAD_BYTES);
  head.writeUInt32BE(length * 256 + type, 0);
  head[4] = flags;
  head.writeUInt32BE(stream, 5);
  return head;
}

export function readUint31(bytes: Buffer, offset = 0): number {
  if (offset + 4 > bytes.length) throw new ProtocolError('a frame is too short');
  return bytes.readUInt32BE(offset) & 0x7fffffff;
}

function contentOf(type: number, flags: number, payload: Buffer): Buffer {
  const isPadded = type <= FRAME.headers && (flags & FLAG.padded) !== 0;
  const start = Number(isPadded) + (type === FRAME.headers && flags & FLAG.priority ? PRIORITY_BYTES : 0);
  const end = payload.length - (isPadded ? (payload[0] ?? 0) : 0);
  if (start > end) throw new ProtocolError('a frame is too short');
  return start === 0 ? payload : payload.subarray(start, end);
}

/** Hands over each whole frame with its length on the wire, and returns the bytes that are left. */
export function readFrames(bytes: Buffer, receive: (frame: Frame, length: number) => void): Buffer {
  let start = 0;
  while (start + HEAD_BYTES <= bytes.length) {
    const length = bytes.readUIntBE(start, 3);
    if (length > MAX_FRAME_BYTES) throw new ProtocolError('a frame is too long');
    const end = start + HEAD_BYTES + length;
    if (end > bytes.length) break;
    const type = bytes.readUInt8(start + 3);
    const flags = bytes.readUInt8(start + 4);
    const payload = contentOf(type, flags, bytes.subarray(start + HEAD_BYTES, end));
    receive({ type, flags, stream: readUint31(bytes, start + 5), payload }, length);
    start = end;
  }
  return bytes.subarray(start);
}
