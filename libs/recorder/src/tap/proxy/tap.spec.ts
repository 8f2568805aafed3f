import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:http2';
import { createConnection } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { grpcPath, ProviderSchema } from '#terraform';
import { ioTurn } from '../waits.js';
import type { Interception } from './connection.js';
import { GrpcError } from './grpc.js';
import { Tap } from './tap.js';

function signal() {
  let resolve!: () => void;
  const promise = new Promise<void>((done) => (resolve = done));
  return { promise, resolve };
}

/** An engine whose one call is in flight when it closes its connection. */
async function closeDuringCall(events: string[], extra: Partial<Interception>, awaitsEnd: boolean) {
  const [started, answered, ended] = [signal(), signal(), signal()];
  const directory = mkdtempSync(join(tmpdir(), 'tap-'));
  const instance = {
    open: () => {
      throw new GrpcError(12, 'no such method');
    },
    close: async () => void (events.push('process ended'), ended.resolve()),
  };
  const schema = new ProviderSchema(6, { schema: Buffer.alloc(0) });
  const tap = new Tap(directory, [
    { source: 'a/b/c', schema, start: async () => instance, close: async () => undefined },
  ]);
  const interception: Interception = {
    ...extra,
    interceptors: [
      async (call, next) => {
        await next(call).catch(() => undefined);
        started.resolve();
        await once(call.stop, 'abort');
        await ioTurn();
        events.push('call ended');
        answered.resolve();
        return call.request;
      },
    ],
  };
  await tap.during(interception, async () => {
    const engine = connect('http://localhost', {
      createConnection: () => createConnection(join(directory, '0.sock')),
    });
    const call = engine.request({ ':method': 'POST', ':path': grpcPath(6, 'ConfigureProvider') });
    call.on('error', () => undefined).end(Buffer.alloc(5));
    await started.promise;
    engine.destroy();
    await (awaitsEnd ? ended : answered).promise;
    await ioTurn();
    events.push('engine exited');
  });
  await tap.close();
  rmSync(directory, { recursive: true });
}

describe('a connection that closes', () => {
  it('ends its process once the call in flight has ended', async () => {
    const events: string[] = [];
    await closeDuringCall(events, {}, true);
    expect(events).toEqual(['call ended', 'process ended', 'engine exited']);
  });

  it('keeps its process for reads of our own', async () => {
    const events: string[] = [];
    await closeDuringCall(events, { afterwards: async () => void events.push('our reads') }, false);
    expect(events).toEqual(['call ended', 'engine exited', 'our reads', 'process ended']);
  });
});
