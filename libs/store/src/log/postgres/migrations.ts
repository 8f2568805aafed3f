import type pg from 'pg';
import { checkFormat, STORE_FORMAT } from '../errors.js';

/** Entry N takes a database from format N to N + 1. A released entry never changes. */
const MIGRATIONS = [
  `CREATE TABLE tfledger_log (format integer NOT NULL, last_position bigint NOT NULL);
   INSERT INTO tfledger_log VALUES (0, 0);
   CREATE TABLE tfledger_events (
     position bigint PRIMARY KEY,
     revision bigint NOT NULL,
     id uuid NOT NULL,
     stream text COLLATE "C" NOT NULL,
     type text NOT NULL,
     hash bytea NOT NULL,
     data bytea NOT NULL,
     UNIQUE (stream, revision)
   );
   CREATE TABLE tfledger_keyring (name text COLLATE "C" PRIMARY KEY, value bytea NOT NULL);`,
];

/** Needs the right to create tables only when there is something to migrate. */
export async function migrate(client: pg.ClientBase, storeName: string): Promise<void> {
  await client.query('BEGIN');
  await client.query(`SELECT pg_advisory_xact_lock(hashtext('tfledger migrations'))`);
  const format = await storedFormat(client);
  checkFormat(storeName, format);
  if (format < STORE_FORMAT) {
    for (const migration of MIGRATIONS.slice(format)) await client.query(migration);
    await client.query('UPDATE tfledger_log SET format = $1', [STORE_FORMAT]);
  }
  await client.query('COMMIT');
}

async function storedFormat(client: pg.ClientBase): Promise<number> {
  const tables = await client.query(
    `SELECT FROM pg_tables WHERE tablename = 'tfledger_log' AND schemaname = ANY (current_schemas(false))`,
  );
  if (tables.rowCount === 0) return 0;
  const { rows } = await client.query<{ format: number }>('SELECT format FROM tfledger_log');
  return rows[0]?.format ?? 0;
}
