import { once } from 'node:events';
import type { Http2Server, ServerHttp2Session } from 'node:http2';
import { join } from 'node:path';
import type { Provider, ProviderInstance } from '../providers/provider.js';
import { within } from '../waits.js';
import { Connection, type Interception } from './connection.js';
import { grpcServer } from './sessions.js';

/** How long calls may go on after the engine has died. Their results are worth having: they name real objects. */
const ORPHANED_CALL_MS = 20_000;

/** Stands in for each provider on a socket of its own, and passes the engine's calls through interceptors. */
export class Tap {
  private readonly servers: Http2Server[] = [];
  private readonly connections = new Map<ServerHttp2Session, Connection>();
  private readonly endings = new Map<Connection, Promise<void>>();
  private readonly reattach: Record<string, unknown> = {};
  private interception: Interception<never> | undefined;
  private connectionCount = 0;

  private constructor(readonly providers: readonly Provider[]) {}

  /** The directory must be private: whoever can reach a socket can use the provider's credentials. */
  static async open(directory: string, providers: readonly Provider[]): Promise<Tap> {
    const tap = new Tap(providers);
    try {
      for (const [index, provider] of providers.entries())
        await tap.serve(provider, join(directory, `${index}.sock`));
      return tap;
    } catch (error) {
      await tap.close();
      throw error;
    }
  }

  /**
   * Serves one engine command, which gets the value for its TF_REATTACH_PROVIDERS. Resolves when the
   * command's calls have all ended and its providers have exited.
   */
  async during<T>(
    interception: Interception<T>,
    command: (reattach: Readonly<Record<string, unknown>>) => Promise<T>,
  ): Promise<T> {
    this.interception = interception;
    try {
      const result = await command(this.reattach);
      const connections = [...this.connections.values()];
      await interception.afterwards?.(
        new Map(connections.map((each) => [each.origin.connection, each])),
        result,
      );
      return result;
    } finally {
      this.interception = undefined;
      await Promise.all([...this.connections].map(([session, each]) => this.disconnect(session, each)));
      this.connections.clear();
      this.endings.clear();
    }
  }

  async close(): Promise<void> {
    for (const server of this.servers) server.close();
    await Promise.all(this.providers.map((provider) => provider.close()));
  }

  private async serve(provider: Provider, socket: string): Promise<void> {
    const server = grpcServer((session) => this.connect(provider, session));
    this.servers.push(server);
    await once(server.listen(socket), 'listening');
    this.reattach[provider.source] = {
      Protocol: 'grpc',
      ProtocolVersion: provider.schema.protocol,
      Pid: process.pid,
      Test: true,
      Addr: { Network: 'unix', String: socket },
    };
  }

  private connect(provider: Provider, session: ServerHttp2Session): void {
    const { interception } = this;
    if (!interception) return session.destroy();
    const connection = new Connection(provider, ++this.connectionCount, interception, () =>
      this.processFor(provider),
    );
    this.connections.set(session, connection);
    session.on('stream', (stream, headers) => connection.accept(stream, headers[':path'] ?? ''));
    session.on('close', () => {
      void (interception.afterwards ? connection.drain() : this.disconnect(session, connection));
    });
  }

  /**
   * The engine makes instances just to validate or to call a function, and keeps its connection to a reattached
   * provider open when it is done with one. So a new instance takes over the process of such a one.
   */
  private processFor(provider: Provider): Promise<ProviderInstance> {
    for (const connection of this.connections.values()) {
      const released = connection.releaseProcess(provider);
      if (released) return released;
    }
    return provider.start();
  }

  private disconnect(session: ServerHttp2Session, connection: Connection): Promise<void> {
    const end = async (): Promise<void> => {
      session.destroy();
      await within(connection.drain(), ORPHANED_CALL_MS);
      await connection.close();
    };
    if (!this.connections.has(session)) return Promise.resolve();
    const ending = this.endings.get(connection) ?? end();
    this.endings.set(connection, ending);
    return ending;
  }
}
