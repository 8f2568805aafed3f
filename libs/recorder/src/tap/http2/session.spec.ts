// node:http2, which is nghttp2, is the peer: it ends a connection that breaks the protocol.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as http2 from 'node:http2';
import * as net from 'node:net';
import {
  GrpcError,
  endResponse,
  messageReader,
  openCall,
  respond,
  startResponse,
  unaryCall,
} from '../proxy/grpc.js';
import { relay } from '../proxy/relay.js';
import { FRAME, frameHead } from './frames.js';
import type { Headers } from './hpack.js';
import { Session } from './session.js';
import type { Stream } from './stream.js';

const MIB = 1024 * 1024;
/** Node counts what it has yet to send against this limit, in MB. */
const ROOMY = { maxSessionMemory: 200 };
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));
const digest = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const closers: (() => unknown)[] = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

function prefixed(message: Buffer) {
  const prefix = Buffer.alloc(5);
  prefix.writeUInt32BE(message.length, 1);
  return Buffer.concat([prefix, message]);
}

async function dial(server: net.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const socket = net.connect((server.address() as net.AddressInfo).port, '127.0.0.1').setNoDelay();
  closers.push(
    () => socket.destroy(),
    () => server.close(),
  );
  return socket;
}

const ourServer = (onRequest: (stream: Stream, headers: Headers) => void) =>
  net.createServer({ noDelay: true }, (socket) => new Session(socket, onRequest));

async function nodeClientOf(server: net.Server, options: http2.ClientSessionOptions = {}) {
  const socket = await dial(server);
  return http2
    .connect('http://localhost', { ...ROOMY, ...options, createConnection: () => socket })
    .on('error', () => {});
}

async function ourClientOf(
  onStream: (stream: http2.ServerHttp2Stream) => void,
  options: http2.ServerOptions = {},
) {
  const server = http2.createServer({ ...ROOMY, ...options });
  server.on('stream', (stream: http2.ServerHttp2Stream) => onStream(stream.on('error', () => {})));
  return new Session(await dial(server));
}

async function nodeCall(client: http2.ClientHttp2Session, body: Buffer, headers = {}) {
  const stream = client.request({ ':method': 'POST', ':path': '/echo', ...headers }).end(body);
  const [[trailers], chunks] = await Promise.all([once(stream, 'trailers'), stream.toArray()]);
  return { trailers, body: Buffer.concat(chunks) };
}

function ourEcho(stream: Stream) {
  stream.listener = { data: messageReader(stream, (message) => respond(stream, message)) };
}

function nodeEcho(
  stream: http2.ServerHttp2Stream,
  trailers: Record<string, string> = { 'grpc-status': '0' },
) {
  stream.respond({ ':status': 200 }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers(trailers)).pipe(stream);
}

describe('the server’s side of a session', () => {
  it.each([0, 1, 16_379, 16_380, 65_536, 20 * MIB])('takes and sends a message of %i bytes', async (size) => {
    const request = prefixed(randomBytes(size));
    const { body, trailers } = await nodeCall(await nodeClientOf(ourServer(ourEcho)), request);
    expect(digest(body)).toBe(digest(request));
    expect(trailers['grpc-status']).toBe('0');
  });

  it('keeps apart padded calls that run at once through small windows', async () => {
    const client = await nodeClientOf(ourServer(ourEcho), {
      paddingStrategy: http2.constants.PADDING_STRATEGY_ALIGNED,
      settings: { initialWindowSize: 1000 },
    });
    await once(client, 'localSettings');
    const requests = Array.from({ length: 40 }, (_, index) => prefixed(randomBytes(index * 501)));
    const answers = await Promise.all(requests.map((request) => nodeCall(client, request)));
    expect(answers.map(({ body }) => digest(body))).toEqual(requests.map(digest));
  });

  it('reads headers of every printable character, indexed, evicted or longer than a frame', async () => {
    const seen: Headers[] = [];
    const client = await nodeClientOf(ourServer((stream, headers) => (seen.push(headers), ourEcho(stream))));
    // Among short codes, a rare character is also sent in the Huffman code.
    const sent = [...PRINTABLE, 'x'.repeat(40_000)].map((text, index) => ({
      'x-text': `aaaaaaaaaa${text}aaaaaaaaaa`,
      'x-often': `value ${index % 3}`,
      'x-seldom': `value ${index % 45}`.repeat(5),
      'accept-encoding': 'gzip, deflate',
      'www-authenticate': 'last',
    }));
    for (const headers of sent) await nodeCall(client, prefixed(Buffer.alloc(0)), headers);
    expect(seen.map((headers) => Object.fromEntries(headers))).toMatchObject(sent);
  });

  it('sends a failure whose text is longer than a frame', async () => {
    const text = 'größer\n'.repeat(1500);
    const client = await nodeClientOf(ourServer((stream) => respond(stream, new GrpcError(13, text))));
    const { trailers } = await nodeCall(client, Buffer.alloc(0));
    expect([trailers['grpc-status'], decodeURIComponent(trailers['grpc-message'])]).toEqual(['13', text]);
  });

  it('answers a ping', async () => {
    const client = await nodeClientOf(ourServer(ourEcho));
    await once(client, 'remoteSettings');
    const echoed = await new Promise((resolve) =>
      client.ping(Buffer.from('12345678'), (_e, _ms, bytes) => resolve(bytes)),
    );
    expect(String(echoed)).toBe('12345678');
  });

  it('drops a connection that sends too long a frame', async () => {
    const socket = await dial(ourServer(ourEcho));
    socket.resume().write(Buffer.concat([Buffer.alloc(24), frameHead(FRAME.data, 0, 1, MIB)]));
    expect(await once(socket, 'close')).toEqual([false]);
  });
});

describe('the client’s side of a session', () => {
  it.each([0, 16_380, 20 * MIB])('sends and takes a message of %i bytes', async (size) => {
    const request = randomBytes(size);
    const session = await ourClientOf(nodeEcho);
    expect(digest(await unaryCall(openCall(session, '/echo'), request))).toBe(digest(request));
  });

  it('starts no more calls at once than the server allows', async () => {
    const session = await ourClientOf(nodeEcho, { settings: { maxConcurrentStreams: 2 } });
    const call = (text: string) => unaryCall(openCall(session, '/echo'), Buffer.from(text)).then(String);
    await call('the settings arrive');
    const texts = Array.from({ length: 20 }, (_, index) => `call ${index}`);
    expect(await Promise.all(texts.map(call))).toEqual(texts);
  });

  it.each<[string, (stream: http2.ServerHttp2Stream) => void, object]>([
    [
      'a status in its trailers',
      (stream) => nodeEcho(stream, { 'grpc-status': '3', 'grpc-message': 'a%20b' }),
      { status: 3, message: 'a b' },
    ],
    [
      'a status alone',
      (stream) => stream.respond({ ':status': 200, 'grpc-status': '12' }, { endStream: true }),
      { status: 12 },
    ],
    ['a reset', (stream) => stream.close(2), { status: 14 }],
    ['a lost connection', (stream) => stream.session!.destroy(), { status: 14 }],
  ])('fails a call on %s', async (_what, serve, error) => {
    const session = await ourClientOf(serve);
    await expect(unaryCall(openCall(session, '/echo'), Buffer.from('x'))).rejects.toMatchObject(error);
  });
});

describe('a relayed call', () => {
  async function relayedTo(serve: (stream: http2.ServerHttp2Stream) => void) {
    const callee = await ourClientOf(serve);
    return nodeClientOf(
      ourServer((caller) => {
        const relayTo = relay(caller);
        startResponse(caller);
        // A provider's process starts after its first call has arrived.
        setTimeout(() => {
          relayTo(openCall(callee, '/echo')).then(
            () => endResponse(caller),
            (error) => endResponse(caller, error),
          );
        }, 20);
      }),
    );
  }

  it('streams more than a window both ways', async () => {
    const request = randomBytes(40 * MIB);
    const { body, trailers } = await nodeCall(await relayedTo(nodeEcho), request);
    expect([digest(body), trailers['grpc-status']]).toEqual([digest(request), '0']);
  });

  it('is cancelled when its caller cancels', async () => {
    let arrive!: (stream: http2.ServerHttp2Stream) => void;
    const arrived = new Promise<http2.ServerHttp2Stream>((resolve) => (arrive = resolve));
    const call = (await relayedTo(arrive)).request({ ':method': 'POST', ':path': '/echo' }).end('x');
    const callee = await arrived;
    call.close(http2.constants.NGHTTP2_CANCEL);
    await once(callee.resume(), 'close');
    expect(callee.rstCode).toBe(http2.constants.NGHTTP2_CANCEL);
  });
});
