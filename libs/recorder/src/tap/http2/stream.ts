import type { Headers } from './hpack.js';

export interface StreamListener {
  /** A response's headers, and then its trailers. */
  readonly headers?: (headers: Headers) => void;
  /** Until `release` is called the chunk counts against what the peer may send. */
  readonly data: (chunk: Buffer, release: () => void) => void;
  /** The peer has sent everything. */
  readonly end?: () => void;
  /** The stream ended early, and nothing more can be sent on it. */
  readonly abort?: (reason: string) => void;
}

export interface Outgoing {
  readonly kind: 'headers' | 'data';
  /** Shrinks as it is sent. */
  bytes: Buffer;
  /** Whether it is the last that this side sends. */
  readonly ends: boolean;
  readonly onSent?: () => void;
}

/** One request and its response. */
export interface Stream {
  listener: StreamListener;
  /** Queues a part. On a stream that has ended it does nothing. */
  send(part: Outgoing): void;
  cancel(reason: string): void;
}

export const DISCARD: StreamListener = { data: (_chunk, release) => release() };
