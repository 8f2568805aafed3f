import type {
  ClientHttp2Session,
  ClientHttp2Stream,
  IncomingHttpHeaders,
  ServerHttp2Stream,
} from 'node:http2';
import type { Readable } from 'node:stream';

export const GRPC_STATUS = { ok: 0, exhausted: 8, unimplemented: 12, internal: 13, unavailable: 14 } as const;

/** The plugin SDKs accept no more than this. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const FRAME_HEADER_BYTES = 5;
const CONTENT_TYPE = { 'content-type': 'application/grpc' } as const;

/** Node's defaults reset a connection that carries a large schema, and make it crawl before that. */
export const HTTP2_OPTIONS = { maxSessionMemory: 2048, settings: { initialWindowSize: 16 * 1024 * 1024 } };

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

function frame(message: Uint8Array): Buffer {
  const header = Buffer.alloc(FRAME_HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

/** Hands over each message of a stream as it completes. A stream that breaks the rules is destroyed. */
export function onMessages(stream: Readable, receive: (message: Buffer) => void): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = FRAME_HEADER_BYTES;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed) {
      const bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
      const end = FRAME_HEADER_BYTES + bytes.readUInt32BE(1);
      if (bytes[0] !== 0 || end > MAX_MESSAGE_BYTES) {
        stream.destroy(new GrpcError(GRPC_STATUS.exhausted, 'the message is compressed or over 256 MiB'));
        return;
      }
      const complete = bytes.length >= end;
      chunks = complete ? [bytes.subarray(end)] : [bytes];
      buffered = complete ? bytes.length - end : bytes.length;
      needed = complete ? FRAME_HEADER_BYTES : end;
      if (complete) receive(bytes.subarray(FRAME_HEADER_BYTES, end));
    }
  });
}

function decodeStatusMessage(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function openCall(session: ClientHttp2Session, path: string): ClientHttp2Stream {
  return session.request({ ':method': 'POST', ':path': path, te: 'trailers', ...CONTENT_TYPE });
}

/** Settles when the call has ended, and rejects unless its status is OK. */
export function callEnded(stream: ClientHttp2Stream): Promise<void> {
  return new Promise((resolve, reject) => {
    let status: IncomingHttpHeaders = {};
    let cause = 'the provider closed its connection';
    stream.on('response', (headers) => (status = headers));
    stream.on('trailers', (trailers: IncomingHttpHeaders) => (status = trailers));
    stream.on('error', (error: Error) => (cause = error.message));
    stream.on('close', () => {
      const code = Number(status['grpc-status'] ?? GRPC_STATUS.unavailable);
      if (code === GRPC_STATUS.ok) resolve();
      else reject(new GrpcError(code, decodeStatusMessage(String(status['grpc-message'] ?? cause))));
    });
  });
}

/** Sends one request message, and hands over each message of the response. */
export function streamingCall(
  stream: ClientHttp2Stream,
  request: Uint8Array,
  receive: (message: Buffer) => void,
): Promise<void> {
  onMessages(stream, receive);
  stream.end(frame(request));
  return callEnded(stream);
}

export async function unaryCall(stream: ClientHttp2Stream, request: Uint8Array): Promise<Buffer> {
  let response: Buffer | undefined;
  await streamingCall(stream, request, (message) => (response = message));
  if (!response) throw new GrpcError(GRPC_STATUS.internal, 'the provider answered without a message');
  return response;
}

/** The caller may have gone at any time, and is then not answered. */
export function startResponse(stream: ServerHttp2Stream): boolean {
  if (stream.destroyed || stream.closed) return false;
  if (!stream.headersSent) stream.respond({ ':status': 200, ...CONTENT_TYPE }, { waitForTrailers: true });
  return true;
}

export function endResponse(stream: ServerHttp2Stream, result?: Uint8Array | GrpcError): void {
  if (!startResponse(stream)) return;
  const trailers =
    result instanceof GrpcError
      ? {
          'grpc-status': result.status,
          'grpc-message': encodeURIComponent(Buffer.from(result.message).toString()),
        }
      : { 'grpc-status': GRPC_STATUS.ok };
  stream.once('wantTrailers', () => stream.sendTrailers(trailers));
  stream.end(result && !(result instanceof GrpcError) ? frame(result) : undefined);
}
