import type { Compilable, CompiledQuery } from 'kysely';
import pg from 'pg';
import { noop, Observable } from 'rxjs';
import { LedgerError } from '#core';
import { invalidStoreUrl, storeUnavailable } from '../errors.js';
import { migrate } from './migrations.js';

const MAX_CONNECTIONS = 10;
const CONNECT_TIMEOUT_MS = 10_000;
/** It only ends our wait. The database's own limits are shorter, since they also end the work. */
const QUERY_TIMEOUT_MS = 30_000;

function insteadOf(unwanted: string, name: string, value: string, scope: 'session' | 'transaction'): string {
  const current = `current_setting('${name}')`;
  return `set_config('${name}', coalesce(nullif(${current}, '${unwanted}'), '${value}'), ${scope === 'transaction'})`;
}

// Under a stricter isolation, the appends that queue for the counter would fail.
const SESSION_SETTINGS = `
  SET default_transaction_isolation = 'read committed';
  SELECT ${insteadOf('0', 'statement_timeout', '25s', 'session')},
    ${insteadOf('0', 'idle_in_transaction_session_timeout', '25s', 'session')}`;

/**
 * A condition, always true, for the statement that locks the counter row. It makes the commit durable and bounds the
 * wait for the row, also behind a pooler that keeps no session. No timeout ends a commit's wait for a synchronous
 * standby, so every write takes that row first: one waits, and the others are rolled back.
 */
export const WRITE_SETTINGS = `(SELECT ${insteadOf('off', 'synchronous_commit', 'on', 'transaction')}
  || ${insteadOf('0', 'lock_timeout', '10s', 'transaction')}) <> ''`;

const KEY_WRITES = ['InsertQueryNode', 'UpdateQueryNode', 'DeleteQueryNode'];

function textOf({ sql, query }: CompiledQuery): string {
  return KEY_WRITES.includes(query.kind)
    ? `WITH turn AS (UPDATE tfledger_log SET format = format WHERE ${WRITE_SETTINGS}) ${sql}`
    : sql;
}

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
    const compiled = query.compile();
    try {
      return (await this.pool.query<Row>(textOf(compiled), [...compiled.parameters])).rows;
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
