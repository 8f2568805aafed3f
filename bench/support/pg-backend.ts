import pg from 'pg';
import { onCleanup, Postgres } from '../../test/support/index.js';
import { timeMs } from './measure.js';

/** One state in PostgreSQL, kept as the engines' pg backend keeps it: a text column, overwritten. */
export class PgBackend {
  private constructor(private readonly client: pg.Client) {}

  static async start(): Promise<PgBackend> {
    const client = new pg.Client(await (await Postgres.start()).createDatabase());
    await client.connect();
    onCleanup(() => client.end());
    await client.query('CREATE TABLE states (id bigserial PRIMARY KEY, name text UNIQUE, data text)');
    return new PgBackend(client);
  }

  timeWrite(state: Buffer): Promise<number> {
    const upsert =
      'INSERT INTO states (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2';
    return timeMs(() => this.client.query(upsert, ['default', state]));
  }

  timeRead(): Promise<number> {
    return timeMs(() => this.client.query('SELECT data FROM states WHERE name = $1', ['default']));
  }
}
