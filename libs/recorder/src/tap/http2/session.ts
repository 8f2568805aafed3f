import type { Duplex } from 'node:stream';
import {
  FLAG,
  FRAME,
  frameHead,
  MAX_FRAME_BYTES,
  ProtocolError,
  readFrames,
  readUint31,
  type Frame,
} from './frames.js';
import { HeaderDecoder, type Headers } from './hpack.js';
import { DISCARD, type Outgoing, type Stream } from './stream.js';

const PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
const EMPTY = Buffer.alloc(0);
const SETTING = { maxStreams: 3, window: 4 } as const;
const SETTING_BYTES = 6;
const ERROR_CODE = { none: 0, cancel: 8 } as const;
const DEFAULT_WINDOW = 65_535;
/** What the peer may send before it must wait. The default makes a large schema crawl. */
const WINDOW = 16 * 1024 * 1024;
const MAX_HEADER_BYTES = 1024 * 1024;
/** Go's gRPC measures the link with a ping after every message, unless one is still unanswered. */
const PING_DELAY_MS = 100;

interface OpenStream extends Stream {
  readonly id: number;
  readonly queue: Outgoing[];
  /** How much more the peer takes. */
  window: number;
  /** What has been released since the peer was last told. */
  released: number;
  sent: 'nothing' | 'some' | 'all';
  peerEnded: boolean;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/**
 * As much of an HTTP/2 connection as gRPC over a local socket needs. `node:http2` makes a Duplex of every
 * call and several writes of every message, which cost more than a quick provider's own work.
 */
export class Session {
  private readonly streams = new Map<number, OpenStream>();
  /** Streams with parts to send, oldest first. */
  private readonly sending = new Set<OpenStream>();
  private readonly decoder = new HeaderDecoder();
  private output: Buffer[] = [];
  private input: Buffer = EMPTY;
  private prefaceLeft = 0;
  private unfinishedHeaders: Frame | undefined;
  private nextId = 1;
  private startedStreams = 0;
  private readonly peer = { window: DEFAULT_WINDOW, streamWindow: DEFAULT_WINDOW, maxStreams: Infinity };
  private received = 0;
  private ending = false;

  /** With `onRequest` it is the server's side. */
  constructor(
    private readonly socket: Duplex,
    private readonly onRequest?: (stream: Stream, headers: Headers) => void,
  ) {
    if (onRequest) this.prefaceLeft = PREFACE.length;
    else this.write(PREFACE);
    this.frame(FRAME.settings, 0, 0, Buffer.concat([Buffer.of(0, SETTING.window), uint32(WINDOW)]));
    this.frame(FRAME.windowUpdate, 0, 0, uint32(WINDOW - DEFAULT_WINDOW));
    socket.on('data', (chunk: Buffer) => this.read(chunk));
    socket.on('error', (error) => this.destroy(error.message));
    socket.on('close', () => this.destroy());
  }

  get takesRequests(): boolean {
    return !this.ending;
  }

  request(headers: Buffer): Stream {
    const stream = this.open(this.nextId);
    this.nextId += 2;
    stream.send({ kind: 'headers', bytes: headers, ends: false });
    return stream;
  }

  destroy(reason = 'the connection was closed'): void {
    this.ending = true;
    this.socket.destroy();
    this.sending.clear();
    for (const stream of this.streams.values()) this.close(stream, reason);
  }

  private open(id: number): OpenStream {
    const stream: OpenStream = {
      id,
      queue: [],
      window: this.peer.streamWindow,
      released: 0,
      sent: 'nothing',
      peerEnded: false,
      listener: DISCARD,
      send: (part) => {
        if (!this.streams.has(id)) return;
        stream.queue.push(part);
        this.sending.add(stream);
        this.pump();
      },
      cancel: (reason) => this.reset(stream, ERROR_CODE.cancel, reason),
    };
    this.streams.set(id, stream);
    return stream;
  }

  private reset(stream: OpenStream, code: number, reason?: string): void {
    const peerKnowsIt = this.onRequest !== undefined || stream.sent !== 'nothing';
    if (this.streams.has(stream.id) && peerKnowsIt) this.frame(FRAME.reset, 0, stream.id, uint32(code));
    this.close(stream, reason);
  }

  private close(stream: OpenStream, reason?: string): void {
    if (!this.streams.delete(stream.id)) return;
    this.sending.delete(stream);
    if (stream.sent !== 'nothing') this.startedStreams--;
    if (reason !== undefined) stream.listener.abort?.(reason);
    if (!this.onRequest) this.pump();
  }

  /** A call is over when its response is, whatever is left of the request. */
  private finish(stream: OpenStream): void {
    if (stream.peerEnded && stream.sent === 'all') this.close(stream);
    else this.reset(stream, ERROR_CODE.none);
  }

  private pump(): void {
    for (const stream of this.sending) {
      if (stream.sent === 'nothing') {
        if (!this.onRequest && this.startedStreams >= this.peer.maxStreams) continue;
        this.startedStreams++;
        stream.sent = 'some';
      }
      for (let part = stream.queue[0]; part && this.emit(stream, part); part = stream.queue[0]) {
        stream.queue.shift();
        part.onSent?.();
        if (part.ends) stream.sent = 'all';
      }
      if (stream.queue.length === 0) this.sending.delete(stream);
      if (stream.sent === 'all' && this.onRequest) this.finish(stream);
    }
  }

  /** Sends as much of the part as the peer takes, and returns whether that was all. */
  private emit(stream: OpenStream, part: Outgoing): boolean {
    const isData = part.kind === 'data';
    const end = part.ends ? FLAG.endStream : 0;
    for (let first = true; ; first = false) {
      const room = isData ? Math.max(0, Math.min(stream.window, this.peer.window)) : Infinity;
      const length = Math.min(part.bytes.length, room, MAX_FRAME_BYTES);
      const isLast = length === part.bytes.length;
      if (length === 0 && !isLast) return false;
      const payload = isLast ? part.bytes : part.bytes.subarray(0, length);
      if (isData) {
        this.frame(FRAME.data, isLast ? end : 0, stream.id, payload);
        stream.window -= length;
        this.peer.window -= length;
      } else {
        const flags = (first ? end : 0) | (isLast ? FLAG.endHeaders : 0);
        this.frame(first ? FRAME.headers : FRAME.continuation, flags, stream.id, payload);
      }
      if (isLast) return true;
      part.bytes = part.bytes.subarray(length);
    }
  }

  private frame(type: number, flags: number, stream: number, payload: Buffer): void {
    this.write(frameHead(type, flags, stream, payload.length));
    this.write(payload);
  }

  /** All that one turn sends goes in one write, which wakes the peer once. */
  private write(bytes: Buffer): void {
    if (this.output.push(bytes) === 1) process.nextTick(this.flush);
  }

  private readonly flush = (): void => {
    if (this.socket.writable) this.socket.write(Buffer.concat(this.output));
    this.output = [];
  };

  private read(chunk: Buffer): void {
    const skipped = Math.min(this.prefaceLeft, chunk.length);
    this.prefaceLeft -= skipped;
    const bytes = this.input.length > 0 ? Buffer.concat([this.input, chunk]) : chunk.subarray(skipped);
    try {
      this.input = readFrames(bytes, this.receive);
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      this.destroy(`the HTTP/2 connection failed: ${error.message}`);
    }
  }

  private readonly receive = (frame: Frame, length: number): void => {
    const { type, flags, payload } = frame;
    const stream = this.streams.get(frame.stream);
    // A second end would make a listener forward its call twice.
    const listening = stream?.peerEnded ? undefined : stream;
    if ((type === FRAME.continuation) !== (this.unfinishedHeaders !== undefined))
      throw new ProtocolError('a block of headers is broken up');
    switch (type) {
      case FRAME.data:
        return this.receiveData(listening, frame, length);
      case FRAME.headers:
      case FRAME.continuation:
        return this.receiveHeaders(listening, frame);
      case FRAME.reset:
        return stream && this.close(stream, `the call was reset with code ${readUint31(payload)}`);
      case FRAME.settings:
        return flags & FLAG.ack ? undefined : this.receiveSettings(payload);
      case FRAME.ping:
        if (!(flags & FLAG.ack))
          setTimeout(() => this.frame(type, FLAG.ack, 0, payload), PING_DELAY_MS).unref();
        return;
      case FRAME.goAway:
        this.ending = true;
        return;
      case FRAME.windowUpdate:
        if (frame.stream === 0) this.peer.window += readUint31(payload);
        else if (stream) stream.window += readUint31(payload);
        return this.pump();
    }
  };

  private receiveData(stream: OpenStream | undefined, { flags, payload }: Frame, length: number): void {
    if ((this.received += length) >= WINDOW / 2) {
      this.frame(FRAME.windowUpdate, 0, 0, uint32(this.received));
      this.received = 0;
    }
    stream?.listener.data(payload, () => {
      if ((stream.released += length) < WINDOW / 2 || !this.streams.has(stream.id)) return;
      this.frame(FRAME.windowUpdate, 0, stream.id, uint32(stream.released));
      stream.released = 0;
    });
    if (stream && flags & FLAG.endStream) this.receiveEnd(stream);
  }

  private receiveHeaders(known: OpenStream | undefined, frame: Frame): void {
    const begun = this.unfinishedHeaders;
    const whole = begun ? { ...begun, payload: Buffer.concat([begun.payload, frame.payload]) } : frame;
    if (whole.payload.length > MAX_HEADER_BYTES) throw new ProtocolError('the headers are over 1 MiB');
    this.unfinishedHeaders = frame.flags & FLAG.endHeaders ? undefined : whole;
    if (this.unfinishedHeaders) return;

    // Also for a stream that has gone, since later blocks may refer to this one.
    const headers = this.decoder.decode(whole.payload);
    let stream = known;
    if (this.onRequest && whole.stream >= this.nextId) {
      this.nextId = whole.stream + 2;
      this.onRequest((stream = this.open(whole.stream)), headers);
    } else stream?.listener.headers?.(headers);
    if (stream && whole.flags & FLAG.endStream) this.receiveEnd(stream);
  }

  private receiveEnd(stream: OpenStream): void {
    stream.peerEnded = true;
    if (!this.onRequest) this.finish(stream);
    stream.listener.end?.();
  }

  private receiveSettings(payload: Buffer): void {
    for (let offset = 0; offset < payload.length; offset += SETTING_BYTES) {
      const value = readUint31(payload, offset + 2);
      const setting = payload.readUInt16BE(offset);
      if (setting === SETTING.maxStreams) this.peer.maxStreams = value;
      if (setting !== SETTING.window) continue;
      for (const stream of this.streams.values()) stream.window += value - this.peer.streamWindow;
      this.peer.streamWindow = value;
    }
    this.frame(FRAME.settings, FLAG.ack, 0, EMPTY);
    this.pump();
  }
}
