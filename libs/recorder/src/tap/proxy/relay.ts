import type { ClientHttp2Stream, ServerHttp2Stream } from 'node:http2';
import { callEnded, onMessages } from './grpc.js';

/** Aborts when the caller cancels or goes away. */
export function cancellationOf(caller: ServerHttp2Stream): AbortSignal {
  const cancelled = new AbortController();
  // Node also ends a reset stream's data, so waiting for 'close' would pass on half a request as a whole one.
  caller.once('aborted', () => cancelled.abort());
  return cancelled.signal;
}

/** Passes the bytes of a call both ways, each at its reader's pace, and settles as the call does. It sends no status. */
export function relay(
  caller: ServerHttp2Stream,
  callee: ClientHttp2Stream,
  watch?: (message: Buffer) => void,
): Promise<void> {
  if (watch) onMessages(callee, watch);
  caller.pipe(callee).pipe(caller, { end: false });
  return callEnded(callee);
}
