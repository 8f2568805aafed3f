import { LRUCache } from 'lru-cache';
import { encodeHeaders, type Headers } from '../http2/hpack.js';
import type { Session } from '../http2/session.js';
import type { Stream, StreamListener } from '../http2/stream.js';

export const GRPC_STATUS = { ok: 0, unimplemented: 12, internal: 13, unavailable: 14 } as const;

/** The plugin SDKs accept no more than this. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const PREFIX_BYTES = 5;
const MAX_KNOWN_PATHS = 100;
const CONTENT_TYPE = { 'content-type': 'application/grpc' } as const;
const REQUEST_START = encodeHeaders({ ':method': 'POST', ':scheme': 'http', ':authority': 'localhost' });
const REQUEST_END = encodeHeaders({ te: 'trailers', ...CONTENT_TYPE });
const RESPONSE_HEADERS = encodeHeaders({ ':status': '200', ...CONTENT_TYPE });
const OK_TRAILERS = encodeHeaders({ 'grpc-status': String(GRPC_STATUS.ok) });

/** A call that ended without a response message: the provider died, or does not have the method. */
export class GrpcError extends Error {
  override readonly name = 'GrpcError';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function prefixed(message: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  bytes.writeUInt8(0, 0);
  bytes.writeUInt32BE(message.length, 1);
  bytes.set(message, PREFIX_BYTES);
  return bytes;
}

/** Takes a stream's chunks, and hands over each message as it completes. A stream that breaks the rules is cancelled. */
export function messageReader(stream: Stream, receive: (message: Buffer) => void): StreamListener['data'] {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = PREFIX_BYTES;
  return (chunk, release) => {
    release();
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed) {
      const bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
      const end = PREFIX_BYTES + bytes.readUInt32BE(1);
      if (bytes[0] !== 0 || end > MAX_MESSAGE_BYTES)
        return stream.cancel('the message is compressed or over 256 MiB');
      const complete = bytes.length >= end;
      chunks = complete ? [bytes.subarray(end)] : [bytes];
      buffered = complete ? bytes.length - end : bytes.length;
      needed = complete ? PREFIX_BYTES : end;
      if (complete) receive(bytes.subarray(PREFIX_BYTES, end));
    }
  };
}

function decodeStatusMessage(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const requestHeaders = new LRUCache<string, Buffer>({
  max: MAX_KNOWN_PATHS,
  memoMethod: (path) => Buffer.concat([REQUEST_START, encodeHeaders({ ':path': path }), REQUEST_END]),
});

export function openCall(session: Session, path: string): Stream {
  return session.request(requestHeaders.memo(path));
}

/** Hands over the response's bytes. Settles when the call has ended, and rejects unless its status is OK. */
export function readResponse(stream: Stream, data: StreamListener['data']): Promise<void> {
  return new Promise((resolve, reject) => {
    let last: Headers | undefined;
    const end = (cause = 'the provider gave no status'): void => {
      const code = Number(last?.get('grpc-status') ?? GRPC_STATUS.unavailable);
      if (code === GRPC_STATUS.ok) resolve();
      else reject(new GrpcError(code, decodeStatusMessage(last?.get('grpc-message') ?? cause)));
    };
    stream.listener = { headers: (headers) => (last = headers), data, end, abort: end };
  });
}

/** Sends one request message, and hands over each message of the response. */
export function streamingCall(
  stream: Stream,
  request: Uint8Array,
  receive: (message: Buffer) => void,
): Promise<void> {
  stream.send({ kind: 'data', bytes: prefixed(request), ends: true });
  return readResponse(stream, messageReader(stream, receive));
}

export async function unaryCall(stream: Stream, request: Uint8Array): Promise<Buffer> {
  let response: Buffer | undefined;
  await streamingCall(stream, request, (message) => (response = message));
  if (!response) throw new GrpcError(GRPC_STATUS.internal, 'the provider answered without a message');
  return response;
}

export function startResponse(stream: Stream): void {
  stream.send({ kind: 'headers', bytes: RESPONSE_HEADERS, ends: false });
}

export function endResponse(stream: Stream, error?: GrpcError): void {
  const bytes = error
    ? encodeHeaders({
        'grpc-status': String(error.status),
        'grpc-message': encodeURIComponent(Buffer.from(error.message).toString()),
      })
    : OK_TRAILERS;
  stream.send({ kind: 'headers', bytes, ends: true });
}

export function respond(stream: Stream, result: Uint8Array | GrpcError): void {
  startResponse(stream);
  if (result instanceof GrpcError) return endResponse(stream, result);
  stream.send({ kind: 'data', bytes: prefixed(result), ends: false });
  endResponse(stream);
}
