import type { Compilable } from 'kysely';
import pg from 'pg';
import { noop, Observable } from 'rxjs';
import { LedgerError } from '#core';
import { invalidStoreUrl, storeUnavailable } from '../errors.js';
import { migrate } from './migrations.js';

const MAX_CONNECTIONS = 10;
const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 30_000;

// A database's own defaults must neither make an acknowledged append volatile nor fail queued ones.
const SESSION_SETTINGS = `
  SET default_transaction_isolation = 'read committed';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`;

/** A pool of connections whose failures are LedgerErrors. */
export class PostgresDatabase {
  private readonly name: string;
  private readonly config: pg.ClientConfig;
  private readonly pool: pg.Pool;

  constructor(url: string) {
    this.config = {
      connectionString: url,
      fallback_application_name: 'tfledger',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      keepAlive: true,
    };
    this.name = describe(this.config);
    const onConnect = (client: pg.ClientBase): unknown => client.on('error', noop).query(SESSION_SETTINGS);
    // The pool drops a broken connection by itself, and a query that was using it fails.
    this.pool = new pg.Pool({ ...this.config, max: MAX_CONNECTIONS, onConnect }).on('error', noop);
  }

  async migrate(): Promise<void> {
    try {
      const client = await this.pool.connect();
      // Closing the connection rolls back whatever a failure left open.
      await migrate(client, this.name).finally(() => client.release(true));
    } catch (error) {
      throw error instanceof LedgerError ? error : storeUnavailable(this.name, error);
    }
  }

  async query<Row extends object>(query: Compilable<Row>): Promise<Row[]> {
    const { sql, parameters } = query.compile();
    try {
      return (await this.pool.query<Row>(sql, [...parameters])).rows;
    } catch (error) {
      throw storeUnavailable(this.name, error);
    }
  }

  /** Emits once listening has begun, for whatever was missed before, and then at each notification. */
  listen(channel: string): Observable<void> {
    return new Observable((subscriber) => {
      const client = new pg.Client(this.config)
        .on('notification', () => subscriber.next())
        .on('error', (error) => subscriber.error(error));
      const connected = client.connect();
      connected
        .then(() => client.query(`LISTEN ${channel}`))
        .then(
          () => subscriber.next(),
          (error: unknown) => subscriber.error(error),
        );
      return () => void connected.then(() => client.end()).catch(noop);
    });
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }
}

function describe(config: pg.ClientConfig): string {
  // An unescaped `/`, `?` or `#` in a password would make its start the host, and its rest the database's name.
  if (/^[^/]*\/\/[^/?#]*[/?#].*@/.test(config.connectionString ?? '')) {
    throw invalidStoreUrl('has an "@" after its host');
  }
  try {
    const { host, port, database = '' } = new pg.Client(config);
    return `PostgreSQL at ${host}:${port}/${database}`;
  } catch {
    throw invalidStoreUrl('is not a valid PostgreSQL URL, or names a certificate file that cannot be read');
  }
}
