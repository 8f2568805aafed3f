import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { Session } from '../http2/session.js';
import type { Provider } from '../providers/provider.js';
import { within } from '../waits.js';
import { Connection } from './connection.js';
import type { Interception } from './connection.js';

/** How long calls may go on after the engine has died. Their results are worth having: they name real objects. */
const ORPHANED_CALL_MS = 20_000;

/** Stands in for each provider on a socket of its own, and passes the engine's calls through interceptors. */
export class Tap {
  private readonly servers: Server[] = [];
  private readonly connections = new Map<Session, Connection>();
  private readonly reattach: Record<string, unknown> = {};
  private interception: Interception | undefined;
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
    interception: Interception,
    command: (reattach: Readonly<Record<string, unknown>>) => Promise<T>,
  ): Promise<T> {
    this.interception = interception;
    try {
      return await command(this.reattach);
    } finally {
      this.interception = undefined;
      await Promise.all([...this.connections.keys()].map((session) => this.disconnect(session)));
    }
  }

  async close(): Promise<void> {
    for (const server of this.servers) server.close();
    await Promise.all(this.providers.map((provider) => provider.close()));
  }

  private async serve(provider: Provider, socket: string): Promise<void> {
    const server = createServer((engine) => this.connect(provider, engine));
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

  private connect(provider: Provider, engine: Socket): void {
    if (!this.interception) return void engine.destroy();
    const connection = new Connection(provider, ++this.connectionCount, this.interception);
    const session = new Session(engine, (stream, headers) =>
      connection.accept(stream, headers.get(':path') ?? ''),
    );
    this.connections.set(session, connection);
    engine.on('close', () => void connection.drain());
  }

  private async disconnect(session: Session): Promise<void> {
    const connection = this.connections.get(session);
    this.connections.delete(session);
    session.destroy();
    if (connection) await within(connection.drain(), ORPHANED_CALL_MS);
    await connection?.close();
  }
}
