import type {
  ClientHttp2Session,
  ClientHttp2Stream,
  IncomingHttpHeaders,
  ServerHttp2Stream,
} from 'node:http2';
import type { Readable } from 'node:stream';

export const GRPC_STATUS = { ok: 0, unimplemented: 12, internal: 13, unavailable: 14 } as const;

/** The plugin SDKs accept no more than this. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const PREFIX_BYTES = 5;
const CONTENT_TYPE = { 'content-type': 'application/grpc' } as const;
const RESPONSE_HEADERS = { ':status': 200, ...CONTENT_TYPE } as const;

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

/** Hands over each message of a stream as it completes. A stream that breaks the rules is reset. */
export function onMessages(stream: Readable, receive: (message: Buffer) => void): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = PREFIX_BYTES;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= needed) {
      const bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
      const end = PREFIX_BYTES + bytes.readUInt32BE(1);
      if (bytes[0] !== 0 || end > MAX_MESSAGE_BYTES)
        return void stream.destroy(new Error('the message is compressed or over 256 MiB'));
      const complete = bytes.length >= end;
      chunks = complete ? [bytes.subarray(end)] : [bytes];
      buffered = complete ? bytes.length - end : bytes.length;
      needed = complete ? PREFIX_BYTES : end;
      if (complete) receive(bytes.subarray(PREFIX_BYTES, end));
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

export function openCall(session: ClientHttp2Session, path: string, cancel?: AbortSignal): ClientHttp2Stream {
  return session.request(
    { ':method': 'POST', ':path': path, te: 'trailers', ...CONTENT_TYPE },
    { signal: cancel },
  );
}

/** Settles when the response has been read, and rejects unless its status is OK. */
export function callEnded(stream: ClientHttp2Stream): Promise<void> {
  return new Promise((resolve, reject) => {
    let last: IncomingHttpHeaders = {};
    const fail = (cause = 'the connection was closed'): void =>
      reject(new GrpcError(GRPC_STATUS.unavailable, cause));
    const keep = (headers: IncomingHttpHeaders): unknown => (last = headers);
    stream.on('response', keep).on('trailers', keep);
    stream.on('error', (error: Error) => fail(error.message));
    stream.on('close', () => stream.readableEnded || fail());
    stream.on('end', () => {
      const { 'grpc-status': status, 'grpc-message': message = 'the provider gave no reason' } = last;
      if (status === undefined) fail();
      else if (Number(status) === GRPC_STATUS.ok) resolve();
      else reject(new GrpcError(Number(status), decodeStatusMessage(String(message))));
      // A call is over when its response is, whatever is left of the request.
      if (!stream.writableEnded || stream.writableLength > 0) stream.destroy();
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
  return callEnded(stream.end(prefixed(request)));
}

export async function unaryCall(stream: ClientHttp2Stream, request: Uint8Array): Promise<Buffer> {
  let response: Buffer | undefined;
  await streamingCall(stream, request, (message) => (response = message));
  if (!response) throw new GrpcError(GRPC_STATUS.internal, 'the provider answered without a message');
  return response;
}

/** Returns false if the caller has gone, or has had its answer. */
export function startResponse(stream: ServerHttp2Stream): boolean {
  if (stream.destroyed || stream.closed || stream.writableEnded) return false;
  if (!stream.headersSent) stream.respond(RESPONSE_HEADERS, { waitForTrailers: true });
  return true;
}

/** Ends a call: with a last message, with an error, or with neither. What is left of the request is dropped. */
export function respond(stream: ServerHttp2Stream, result?: Uint8Array | GrpcError): void {
  if (!startResponse(stream.resume())) return;
  const failed = result instanceof GrpcError;
  const trailers = failed
    ? {
        'grpc-status': result.status,
        'grpc-message': encodeURIComponent(Buffer.from(result.message).toString()),
      }
    : { 'grpc-status': GRPC_STATUS.ok };
  stream.once('wantTrailers', () => stream.sendTrailers(trailers));
  stream.end(failed ? undefined : result && prefixed(result));
}
