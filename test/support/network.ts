import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onCleanup, tempDir } from './cleanup.js';
import { Program } from './process.js';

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

/** The files of a self-signed certificate for localhost and 127.0.0.1. */
export async function loopbackCertificate(): Promise<{ cert: string; key: string }> {
  const cwd = tempDir('tls');
  const subject = '-subj /CN=ledger -addext subjectAltName=IP:127.0.0.1,DNS:localhost';
  await new Program(['openssl'], { cwd }).run(
    `req -x509 -newkey rsa:2048 -nodes -days 1 -keyout key.pem -out cert.pem ${subject}`.split(' '),
  );
  return { cert: join(cwd, 'cert.pem'), key: join(cwd, 'key.pem') };
}

/** For programs that cannot be told to choose a port themselves. */
export async function freePort(): Promise<number> {
  const server = await serveOnLoopback();
  await server.stop();
  return server.port;
}
