import { once } from 'node:events';
import type { Http2Server, ServerHttp2Session } from 'node:http2';
import { join } from 'node:path';
import { getOrAdd } from '#core';
import type { Provider, ProviderInstance } from '../providers/provider.js';
import { within } from '../waits.js';
import { Connection, type Interception } from './connection.js';
import { grpcServer } from './sessions.js';

/** How long calls may go on after the engine has died. Their results are worth having: they name real objects. */
const ORPHANED_CALL_MS = 20_000;

interface ServedCommand {
  readonly interception: Interception<never>;
  readonly servers: Http2Server[];
  readonly connections: Map<ServerHttp2Session, Connection>;
}

/** Stands in for each provider, and passes the engine's calls through interceptors. */
export class Tap {
  private readonly endings = new WeakMap<Connection, Promise<void>>();
  private socketCount = 0;
  private connectionCount = 0;

  /** The directory must be private: whoever can reach a socket can use the provider's credentials. */
  constructor(
    private readonly directory: string,
    readonly providers: readonly Provider[],
  ) {}

  /**
   * Serves one engine command on sockets of its own, and gives it the value for its TF_REATTACH_PROVIDERS. Resolves when
   * the command's calls have all ended and its providers have exited.
   */
  async during<T>(
    interception: Interception<T>,
    command: (reattach: Readonly<Record<string, unknown>>) => Promise<T>,
  ): Promise<T> {
    const served: ServedCommand = { interception, servers: [], connections: new Map() };
    try {
      const reattach: Record<string, unknown> = {};
      for (const provider of this.providers) reattach[provider.source] = await this.serve(provider, served);
      const result = await command(reattach);
      const instances = new Map(
        [...served.connections.values()].map((each) => [each.origin.connection, each]),
      );
      await interception.afterwards?.(instances, result);
      return result;
    } finally {
      for (const server of served.servers) server.close();
      await Promise.all([...served.connections].map(([session, each]) => this.disconnect(session, each)));
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.providers.map((provider) => provider.close()));
  }

  private async serve(provider: Provider, served: ServedCommand): Promise<object> {
    const socket = join(this.directory, `${this.socketCount++}.sock`);
    const server = grpcServer((session) => this.connect(provider, session, served));
    served.servers.push(server);
    await once(server.listen(socket), 'listening');
    return {
      Protocol: 'grpc',
      ProtocolVersion: provider.schema.protocol,
      Pid: process.pid,
      Test: true,
      Addr: { Network: 'unix', String: socket },
    };
  }

  private connect(
    provider: Provider,
    session: ServerHttp2Session,
    { interception, connections }: ServedCommand,
  ): void {
    const connection = new Connection(provider, ++this.connectionCount, interception, () =>
      processFor(provider, connections.values()),
    );
    connections.set(session, connection);
    session.on('stream', (stream, headers) => connection.accept(stream, headers[':path'] ?? ''));
    session.on('close', () => {
      void (interception.afterwards ? connection.drain() : this.disconnect(session, connection));
    });
  }

  private disconnect(session: ServerHttp2Session, connection: Connection): Promise<void> {
    const end = async (): Promise<void> => {
      session.destroy();
      await within(connection.drain(), ORPHANED_CALL_MS);
      await connection.close();
    };
    return getOrAdd(this.endings, connection, end);
  }
}

/**
 * The engine makes instances just to validate or to call a function, and keeps its connection to a reattached
 * provider open when it is done with one. So a new instance takes over the process of such a one.
 */
function processFor(provider: Provider, connections: Iterable<Connection>): Promise<ProviderInstance> {
  for (const connection of connections) {
    const released = connection.releaseProcess(provider);
    if (released) return released;
  }
  return provider.start();
}
