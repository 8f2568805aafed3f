// The tap's transport. Nothing here opens a socket.
import assert from 'node:assert/strict';
import { Duplex } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { LedgerError } from '#core';
import {
  FLAG,
  FRAME,
  frameHead,
  ProtocolError,
  readFrames,
} from '../../../libs/recorder/src/tap/http2/frames.js';
import { encodeHeaders, HeaderDecoder } from '../../../libs/recorder/src/tap/http2/hpack.js';
import { Session } from '../../../libs/recorder/src/tap/http2/session.js';
import type { Stream, StreamListener } from '../../../libs/recorder/src/tap/http2/stream.js';
import { hex, type Target } from '../target.js';

type Side = 'client' | 'server';

const PREFACE = Buffer.from('PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n');
const PLAIN_HEADERS = encodeHeaders({ ':path': '/a', long: 'x'.repeat(200) });
/** Two requests of RFC 7541, C.4: coded, and the second refers to the first. */
const CODED_HEADERS = hex('828684418cf1e3c2e5f23a6ba0ab90f4ff' + '828684be5886a8eb10649cbf');
/** More than the first window, so that some of it waits for the peer. */
const BODY = Buffer.alloc(70_000);

const frame = (type: number, flags: number, stream: number, payload: Buffer): Buffer =>
  Buffer.concat([frameHead(type, flags, stream, payload.length), payload]);

const CONVERSATION = Buffer.concat([
  frame(FRAME.settings, 0, 0, hex('000300000002' + '000400020000')),
  frame(FRAME.headers, FLAG.endHeaders, 1, CODED_HEADERS),
  frame(FRAME.ping, 0, 0, Buffer.alloc(8)),
  frame(FRAME.headers, FLAG.priority, 3, hex('0000000010' + '82')),
  frame(FRAME.continuation, FLAG.endHeaders, 3, hex('be')),
  frame(FRAME.data, FLAG.padded | FLAG.endStream, 1, hex('02' + '000000000101' + '0000')),
  frame(FRAME.windowUpdate, 0, 0, hex('00100000')),
  frame(FRAME.windowUpdate, 0, 3, hex('00000010')),
  frame(FRAME.reset, 0, 3, hex('00000008')),
  frame(FRAME.goAway, 0, 0, Buffer.alloc(8)),
]);

const HPACK_WORDS = ['00', '40', '20', '3fe11f', '80', 'be', 'ff', '7f', 'ffffffff7f', '7fffffffff0f'].map(
  hex,
);
const FRAME_WORDS = [
  ...['00', '01', '03', '09', 'ffffffff', '7fffffff', '004001'].map(hex),
  ...Object.values(FRAME).flatMap((type) => [frame(type, 0, 1, hex('')), frame(type, 5, 3, hex('82828282'))]),
  ...['000300000000', '000400000000', '00047fffffff'].map((set) => frame(FRAME.settings, 0, 0, hex(set))),
];

/** A ProtocolError is the transport's named error. */
function named<Result>(step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof ProtocolError ? new LedgerError('invalid', 'bad_http2', error.message) : error;
  }
}

/** What the listeners of each call heard while the input came in chunks, and then the connection closed. */
async function converse(side: Side, input: Buffer, chunkBytes: number): Promise<string[][]> {
  const [calls, written]: [string[][], Buffer[]] = [[], []];
  const socket = new Duplex({ read: () => {}, write: (chunk, _, done) => done(void written.push(chunk)) });
  const sendBody = (stream: Stream): void => stream.send({ kind: 'data', bytes: BODY, ends: true });
  const listen = (stream: Stream): StreamListener => {
    const heard: string[] = [];
    calls.push(heard);
    return {
      headers: (headers) => heard.push(JSON.stringify([...headers])),
      data: (chunk, release) => release(void heard.push(chunk.toString('hex'))),
      end: () => {
        heard.push('end');
        if (side === 'server') sendBody(stream);
      },
      abort: (reason) => heard.push(`abort: ${reason}`),
    };
  };
  const open = (stream: Stream): void => {
    stream.listener = listen(stream);
    if (side === 'client') sendBody(stream);
    else stream.send({ kind: 'headers', bytes: PLAIN_HEADERS, ends: false });
  };
  const session = new Session(socket, side === 'server' ? open : undefined);
  if (side === 'client') [1, 3].forEach(() => open(session.request(PLAIN_HEADERS)));

  const bytes = side === 'server' ? Buffer.concat([PREFACE, input]) : input;
  for (let at = 0; at < bytes.length && !socket.destroyed; at += chunkBytes)
    socket.emit('data', bytes.subarray(at, at + chunkBytes));
  await setImmediate();
  session.destroy();
  const sent = Buffer.concat(written).subarray(side === 'client' ? PREFACE.length : 0);
  assert.equal(readFrames(sent, () => {}).length, 0, 'It sent part of a frame');
  return calls;
}

async function checkSession(side: Side, input: Buffer): Promise<void> {
  const calls = await converse(side, input, 2 ** 30);
  assert.deepEqual(await converse(side, input, 7 + (input.length >> 6)), calls);
  for (const heard of calls) {
    const ending = heard.findIndex((event) => /^(end|abort)/.test(event));
    assert(ending >= 0, 'A call was left waiting');
    // The response may still be cut off once the request has ended.
    assert.match(heard.slice(ending + 1).join('\n'), /^(abort.*)?$/, 'A call heard more after its end');
  }
}

export const HTTP2_TARGETS: Target[] = [
  {
    name: 'HTTP2 frames',
    samples: [CONVERSATION],
    words: FRAME_WORDS,
    check(input) {
      let taken = 0;
      const rest = named(() => readFrames(input, (_, length) => (taken += 9 + length)));
      assert.equal(taken + rest.length, input.length);
    },
  },
  {
    name: 'HTTP2 headers',
    samples: [PLAIN_HEADERS, CODED_HEADERS],
    extremes: [Buffer.alloc(60_000, hex('400000'))],
    words: HPACK_WORDS,
    check(input) {
      const headers = named(() => new HeaderDecoder().decode(input));
      assert.deepEqual(new HeaderDecoder().decode(encodeHeaders(Object.fromEntries(headers))), headers);
    },
  },
  ...(['client', 'server'] as const).map((side): Target => ({
    name: `HTTP2 ${side}`,
    samples: [CONVERSATION],
    extremes: [Buffer.concat([frame(FRAME.headers, 5, 1, hex('82')), frame(FRAME.data, 1, 1, hex('00'))])],
    words: [...FRAME_WORDS, ...HPACK_WORDS],
    check: (input) => checkSession(side, input),
  })),
];
