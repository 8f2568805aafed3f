import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { backendEnvironment } from '#client';

/** An HTTP backend on loopback that holds one state in memory, for one engine. */
export class ScratchBackend {
  private readonly password = randomBytes(32).toString('hex');
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  private constructor(public state: Buffer | undefined) {}

  static async start(state: Buffer | undefined): Promise<ScratchBackend> {
    const backend = new ScratchBackend(state);
    await once(backend.server.listen(0, '127.0.0.1'), 'listening');
    return backend;
  }

  get env(): Record<string, string> {
    const { port } = this.server.address() as AddressInfo;
    return backendEnvironment(`http://127.0.0.1:${port}`, 'replay', this.password);
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.headers.authorization !== `Basic ${btoa(`tfledger:${this.password}`)}`)
      return void response.writeHead(401).end();
    const body = await buffer(request);
    if (request.method === 'POST') this.state = body;
    if (request.method === 'GET') response.writeHead(this.state ? 200 : 404).end(this.state);
    else response.end();
  }
}
