// grpc-js plays the engine and the provider, with a tap between them.
import { createHash, randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import * as http2 from 'node:http2';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import * as grpc from '@grpc/grpc-js';
import { grpcPath, ProtoMessage, ProviderSchema } from '#terraform';
import { tempDir } from '../../../../../test/support/cleanup.js';
import { GrpcError, openCall, unaryCall } from './grpc.js';
import { grpcClient } from './sessions.js';
import { Tap } from './tap.js';

type Duplex = grpc.ServerDuplexStream<Buffer, Buffer>;
type Serve = (call: Duplex) => void;

const MIB = 1024 * 1024;
const UNARY = grpcPath(6, 'ConfigureProvider');
const STREAMING = '/tfplugin6.Provider/WriteStateBytes';
const UNLIMITED = { 'grpc.max_receive_message_length': -1 };
const same = (bytes: Buffer) => bytes;
const digest = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
const messageOfSize = (size: number) => Buffer.from(ProtoMessage.of({ 1: randomBytes(size) }).encode());
const echo: Serve = (call) => call.pipe(call);

interface Peers {
  /** The tap's socket. */
  address: string;
  provider: grpc.Server;
  /** Ours, to the provider. */
  session: http2.ClientHttp2Session;
  ask(message: Buffer, path?: string): Promise<Buffer>;
  stream(): grpc.ClientDuplexStream<Buffer, Buffer>;
  sentToProvider: Buffer[];
  cutProviderOff(): void;
}

async function between(serve: Serve, use: (peers: Peers) => Promise<void>, options: grpc.ServerOptions = {}) {
  const directory = tempDir('tap');
  const provider = new grpc.Server({ ...UNLIMITED, ...options });
  for (const path of [UNARY, STREAMING]) provider.register(path, serve, same, same, 'bidi');
  const [address, providerAddress] = [join(directory, '0.sock'), join(directory, 'provider.sock')];
  await new Promise((done) =>
    provider.bindAsync(`unix:${providerAddress}`, grpc.ServerCredentials.createInsecure(), done),
  );
  const sentToProvider: Buffer[] = [];
  const socket = createConnection(providerAddress).on('error', () => {});
  const wire = createServer((tap) => {
    tap.on('data', (bytes: Buffer) => sentToProvider.push(bytes)).on('error', () => {});
    tap
      .pipe(socket)
      .on('close', () => tap.destroy())
      .pipe(tap);
  });
  await once(wire.listen(join(directory, 'wire.sock')), 'listening');
  const session = grpcClient(createConnection(join(directory, 'wire.sock')));
  await once(session, 'remoteSettings');
  const instance = {
    open: (path: string, cancel?: AbortSignal) => openCall(session, path, cancel),
    close: async () => session.destroy(),
  };
  const schema = new ProviderSchema(6, { schema: Buffer.alloc(0) });
  const tap = new Tap(directory, [
    { source: 'a/b/c', schema, start: async () => instance, close: instance.close },
  ]);
  const engine = new grpc.Client(`unix:${address}`, grpc.credentials.createInsecure(), UNLIMITED);
  const ask: Peers['ask'] = (message, path = UNARY) =>
    new Promise((resolve, reject) =>
      engine.makeUnaryRequest(path, same, same, message, (error, answer) =>
        error ? reject(error) : resolve(answer!),
      ),
    );
  const stream = () => engine.makeBidiStreamRequest(STREAMING, same, same).on('error', () => {});
  try {
    await tap.during({ interceptors: [] }, () =>
      use({
        address,
        provider,
        session,
        ask,
        stream,
        sentToProvider,
        cutProviderOff: () => socket.destroy(),
      }),
    );
  } finally {
    engine.close();
    provider.forceShutdown();
    wire.close();
    await tap.close();
  }
}

/** A provider that leaves its calls to the test. */
function held() {
  const calls = new EventEmitter();
  return {
    serve: (call: Duplex) => void calls.emit('call', call),
    first: once(calls, 'call') as Promise<[Duplex]>,
  };
}

describe.each([
  ['an intercepted call', UNARY],
  ['a relayed call', STREAMING],
])('%s', (_kind, path) => {
  it('carries messages around the size of a frame, and over that of a window', () =>
    between(echo, async ({ ask }) => {
      const sizes = [1, 16_376, 16_377, 65_536, 20 * MIB];
      for (const message of [Buffer.alloc(0), ...sizes.map(messageOfSize)])
        expect(digest(await ask(message, path))).toBe(digest(message));
    }));

  it('passes on a status whose text is longer than a frame', () => {
    const details = 'größer 100%\n'.repeat(1500);
    return between(
      (call) => call.emit('error', { code: 3, details }),
      ({ ask }) => expect(ask(messageOfSize(1), path)).rejects.toMatchObject({ code: 3, details }),
    );
  });

  it('ends when the provider refuses it before it has read the request', () =>
    between(
      echo,
      ({ ask }) =>
        expect(ask(messageOfSize(20 * MIB), path)).rejects.toMatchObject({
          code: grpc.status.RESOURCE_EXHAUSTED,
        }),
      { 'grpc.max_receive_message_length': 100 },
    ));

  it('is unavailable when the connection to the provider is lost', () => {
    const { serve, first } = held();
    return between(serve, async ({ ask, cutProviderOff }) => {
      const answer = ask(messageOfSize(1), path);
      await first;
      cutProviderOff();
      await expect(answer).rejects.toMatchObject({ code: grpc.status.UNAVAILABLE });
    });
  });

  it('is answered by a provider that has sent GOAWAY', () => {
    const { serve, first } = held();
    return between(serve, async ({ ask, provider, session }) => {
      const message = messageOfSize(9);
      const answer = ask(message, path);
      const [call] = await first;
      provider.tryShutdown(() => {});
      await once(session, 'goaway');
      echo(call);
      expect(await answer).toEqual(message);
    });
  });
});

describe('calls at once', () => {
  async function expectEchoes({ ask }: Peers, messages: Buffer[]) {
    const answers = await Promise.all(messages.map((message) => ask(message)));
    expect(answers.map(digest)).toEqual(messages.map(digest));
  }

  it('all reach the provider before it answers one', () => {
    const messages = Array.from({ length: 1200 }, (_, index) => messageOfSize(index + 1));
    const calls: Duplex[] = [];
    const serve: Serve = (call) => calls.push(call) === messages.length && calls.forEach(echo);
    return between(serve, (peers) => expectEchoes(peers, messages));
  });

  it('queue where the provider takes only a few', () =>
    between(
      echo,
      (peers) =>
        expectEchoes(
          peers,
          Array.from({ length: 20 }, () => messageOfSize(9)),
        ),
      {
        'grpc.max_concurrent_streams': 2,
      },
    ));

  it('are taken while a large answer is on its way', () =>
    between(echo, async (peers) => {
      let arrived = false;
      const large = expectEchoes(peers, [messageOfSize(30 * MIB)]).finally(() => (arrived = true));
      while (!arrived) await expectEchoes(peers, [messageOfSize(9)]);
      await large;
    }));
});

describe('a streaming call', () => {
  it('passes each message on as it comes', () =>
    between(echo, async ({ stream }) => {
      const call = stream();
      for (const text of ['one', 'two']) {
        call.write(Buffer.from(text));
        expect(String(await once(call, 'data'))).toBe(text);
      }
      expect(await once(call.end(), 'status')).toMatchObject([{ code: grpc.status.OK }]);
    }));

  it('streams more than a window both ways', () =>
    between(echo, async ({ stream }) => {
      const [call, messages] = [stream(), Array.from({ length: 40 }, () => randomBytes(MIB))];
      for (const message of messages) call.write(message);
      expect((await call.end().toArray()).map(digest)).toEqual(messages.map(digest));
    }));

  it('is cancelled at the provider when the engine cancels, and not first ended as if whole', () => {
    const { serve, first } = held();
    return between(serve, async ({ address, sentToProvider }) => {
      // grpc-js ends a request before it cancels it, which Go does not.
      const engine = grpcClient(createConnection(address));
      const cancel = new AbortController();
      openCall(engine, STREAMING, cancel.signal)
        .on('error', () => {})
        .write(Buffer.of(0, 0, 0, 0, 1, 7));
      const [served] = await first;
      await once(served, 'data');
      sentToProvider.length = 0;
      cancel.abort();
      await once(served, 'cancelled');
      engine.destroy();
      // RFC 9113: an empty DATA frame with END_STREAM, and RST_STREAM with CANCEL, both on stream 1.
      const sent = Buffer.concat(sentToProvider).toString('hex');
      expect(sent).not.toContain('000000000100000001');
      expect(sent).toContain('00000403000000000100000008');
    });
  });
});

it('tells a provider not to send a header over the 64 KiB that nghttp2 can decode', async () => {
  const address = join(tempDir('tap'), 'provider.sock');
  const server = http2.createServer().listen(address);
  const session = grpcClient(createConnection(address));
  const [served] = await once(server, 'session');
  const [{ maxHeaderListSize }] = await once(served, 'remoteSettings');
  session.destroy();
  server.close();
  expect(maxHeaderListSize).toBeLessThanOrEqual(65_536);
});

describe('a provider that breaks the rules', () => {
  const answering = (bytes: Buffer) => (stream: http2.ServerHttp2Stream) => {
    stream.respond();
    stream.end(bytes);
  };

  it.each<[string, (stream: http2.ServerHttp2Stream) => void, RegExp]>([
    ['resets the call', (stream) => stream.close(http2.constants.NGHTTP2_INTERNAL_ERROR), /INTERNAL_ERROR/],
    ['gives no status', answering(Buffer.alloc(5)), /closed/],
    ['compresses its answer', answering(Buffer.of(1, 0, 0, 0, 0)), /compressed/],
    ['announces 4 GiB', answering(Buffer.of(0, 255, 255, 255, 255)), /over 256 MiB/],
  ])('fails the call when it %s', async (_what, serve, message) => {
    const address = join(tempDir('tap'), 'provider.sock');
    const server = http2.createServer().on('stream', (stream) => serve(stream.on('error', () => {})));
    await once(server.listen(address), 'listening');
    const session = grpcClient(createConnection(address));
    const failure = await unaryCall(openCall(session, UNARY), Buffer.alloc(0)).catch((error) => error);
    session.destroy();
    server.close();
    expect(failure).toBeInstanceOf(GrpcError);
    expect(failure).toMatchObject({
      status: grpc.status.UNAVAILABLE,
      message: expect.stringMatching(message),
    });
  });
});
