import type { Outgoing, Stream } from '../http2/stream.js';
import { messageReader, readResponse } from './grpc.js';

const nothing = (): void => undefined;

/**
 * Holds what the caller sends, up to its window, until the returned function is given the stream to pass it
 * to. That function sends the response's bytes back and settles as the call does; the trailers are not sent.
 */
export function relay(caller: Stream): (callee: Stream, watch?: (message: Buffer) => void) => Promise<void> {
  const held: Outgoing[] = [];
  let gone: string | undefined;
  let onward: Pick<Stream, 'send' | 'cancel'> = {
    send: (part) => held.push(part),
    cancel: (reason) => (gone = reason),
  };
  caller.listener = {
    data: (bytes, onSent) => onward.send({ kind: 'data', bytes, ends: false, onSent }),
    end: () => onward.send({ kind: 'data', bytes: Buffer.alloc(0), ends: true }),
    abort: (reason) => onward.cancel(reason),
  };
  return (callee, watch) => {
    const read = watch && messageReader(callee, watch);
    const ended = readResponse(callee, (bytes, onSent) => {
      read?.(bytes, nothing);
      caller.send({ kind: 'data', bytes, ends: false, onSent });
    });
    onward = callee;
    for (const part of held.splice(0)) callee.send(part);
    if (gone !== undefined) callee.cancel(gone);
    return ended;
  };
}
