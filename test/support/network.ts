import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onCleanup } from './cleanup.js';

export interface LoopbackServer {
  port: number;
  url: string;
  stop(): Promise<void>;
}

export async function serveOnLoopback(listener?: RequestListener): Promise<LoopbackServer> {
  const server: Server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const stop = (): Promise<void> =>
    new Promise((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  onCleanup(stop);
  return { port, url: `http://127.0.0.1:${port}`, stop };
}

/** For programs that cannot be told to choose a port themselves. */
export async function freePort(): Promise<number> {
  const server = await serveOnLoopback();
  await server.stop();
  return server.port;
}
