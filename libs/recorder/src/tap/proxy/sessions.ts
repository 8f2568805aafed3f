import { connect, createServer } from 'node:http2';
import type { ClientHttp2Session, Http2Server, Http2Session, ServerHttp2Session } from 'node:http2';
import type { Duplex } from 'node:stream';

/** What a peer may send before it must wait. The default of 64 KiB makes a large schema crawl. */
const WINDOW_BYTES = 16 * 1024 * 1024;

// Node's limits guard against strangers, by refusing calls or ending the connection with every call on it.
// Our peers are the user's own programs, and the engine's parallelism bounds what they send.
const OPTIONS = {
  settings: {
    initialWindowSize: WINDOW_BYTES,
    /** A longer header makes Node stop reading without an error. Told of the limit, Go fails just that call. */
    maxHeaderListSize: 64 * 1024,
  },
  /** In MB. Past the default of 10, a large answer that is being sent fails the calls beside it. */
  maxSessionMemory: 1_000_000,
  /** An error's text travels in a header, and Go's gRPC takes this much. */
  maxSendHeaderBlockLength: 16 * 1024 * 1024,
};

/** The setting covers each call, and this their sum. */
function widenWindow(session: Http2Session): void {
  if (!session.destroyed) session.setLocalWindowSize(WINDOW_BYTES);
}

/** A server for gRPC calls. A connection that fails just closes: the engine drops them without a word. */
export function grpcServer(onSession: (session: ServerHttp2Session) => void): Http2Server {
  return createServer(OPTIONS).on('session', widenWindow).on('session', onSession);
}

/** A connection for gRPC calls. When it fails, each of its calls does, and says why. */
export function grpcClient(socket: Duplex): ClientHttp2Session {
  return connect('http://localhost', { ...OPTIONS, createConnection: () => socket })
    .on('connect', widenWindow)
    .on('error', () => undefined);
}
