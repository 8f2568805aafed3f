import { once } from 'node:events';
import { createServer as createHttpServer, request as forward, type IncomingMessage } from 'node:http';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer, type TlsOptions } from 'node:tls';
import { onCleanup } from './cleanup.js';

/** No resolver knows this name. The proxies take it to mean loopback, and refuse every other. */
export const PROXIED_HOST = 'ledger.invalid';

async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onCleanup(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

function join(client: Socket, port: number): void {
  const server = connect(port, '127.0.0.1');
  client.on('error', () => server.destroy()).pipe(server);
  server.on('error', () => client.destroy()).pipe(client);
}

/** One address for a server that moves, as a database's has across a failover. Resolves with its own port. */
export function startForwarder(port: () => number): Promise<number> {
  return listen(createServer((socket) => join(socket, port())));
}

/** Takes TLS off in front of a port, and resolves with its own. */
export function startTlsFront(port: number, options: TlsOptions): Promise<number> {
  return listen(createTlsServer(options, (socket) => join(socket, port)));
}

/** Resolves with its port. `seen` gets the method and target of each request that has the credentials. */
export function startHttpProxy(credentials: string, seen: string[] = []): Promise<number> {
  function admit({ method, url, headers }: IncomingMessage): URL | number {
    if (headers['proxy-authorization'] !== `Basic ${btoa(credentials)}`) return 407;
    seen.push(`${method} ${url}`);
    const target = new URL(method === 'CONNECT' ? `tcp://${url}` : url!);
    return target.hostname === PROXIED_HOST ? target : 403;
  }
  const server = createHttpServer((request, response) => {
    const target = admit(request);
    if (typeof target === 'number') return void response.writeHead(target).end();
    target.hostname = '127.0.0.1';
    const onward = forward(target, { method: request.method, headers: request.headers }, (answer) => {
      answer
        .on('error', () => response.destroy())
        .pipe(response.writeHead(answer.statusCode!, answer.headers));
    });
    request.pipe(onward).on('error', () => response.destroy());
  });
  server.on('connect', (request, socket: Socket) => {
    const target = admit(request);
    if (typeof target === 'number') return void socket.end(`HTTP/1.1 ${target} Refused\r\n\r\n`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    join(socket, Number(target.port));
  });
  return listen(server);
}

/** SOCKS 5 without a password. Resolves with its port. */
export function startSocksProxy(): Promise<number> {
  const serve = (socket: Socket) =>
    socket.once('data', () => {
      socket.write(Buffer.of(5, 0));
      socket.once('data', (request: Buffer) => {
        if (request.subarray(5, -2).toString() !== PROXIED_HOST) return void socket.destroy();
        socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
        join(socket, request.readUInt16BE(request.length - 2));
      });
    });
  return listen(createServer(serve));
}
