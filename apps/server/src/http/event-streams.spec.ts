import { once } from 'node:events';
import { get, type IncomingMessage, type ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { serveOnLoopback } from '../../../../test/support/network.js';
import { Runtime } from '../services.js';
import { EventStreams } from './event-streams.js';

const ITEM = 'x'.repeat(256 * 1024);

afterEach(() => jest.useRealTimers());

it('holds one page of an endless list for a reader that has stopped, and drops it after a minute', async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate', 'queueMicrotask'] });
  const reader = { actor: 'slow', role: 'reader', scope: '*' } as const;
  const streams = new EventStreams({} as never, new Runtime([() => Promise.resolve(reader)], false));
  let pages = 0;
  let mostBuffered = 0;
  let sent!: Promise<void>;
  let raw!: ServerResponse;
  const server = await serveOnLoopback((request, response) => {
    raw = response;
    sent = streams.send({ raw, request, hijack: () => {} } as never, undefined, async () => {
      await nextTurn();
      mostBuffered = Math.max(mostBuffered, raw.writableLength);
      const cursor = String(++pages);
      return { items: [{ cursor, ITEM }], nextCursor: cursor };
    });
  });
  const request = get(server.url, { headers: { authorization: 'Bearer any' } });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  response.on('error', () => {});

  // The sockets' buffers take some pages first.
  for (let quietTurns = 0; quietTurns < 1000 && pages < 1000;) {
    const seen = pages;
    await nextTurn();
    quietTurns = pages === seen ? quietTurns + 1 : 0;
  }
  expect(mostBuffered).toBeLessThan(ITEM.length);
  expect([streams.open, raw.writableNeedDrain]).toEqual([1, true]);

  jest.advanceTimersByTime(60_000);
  await sent;
  expect([streams.open, raw.destroyed]).toEqual([0, true]);
});
