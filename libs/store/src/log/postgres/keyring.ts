import type { KeyringStore } from '../port.js';
import type { PostgresDatabase } from './database.js';

export class PostgresKeyring implements KeyringStore {
  constructor(private readonly db: PostgresDatabase) {}

  async get(name: string): Promise<Buffer | undefined> {
    const [row] = await this.db.query<{ value: Buffer }>(
      'SELECT value FROM tfledger_keyring WHERE name = $1',
      [name],
    );
    return row?.value;
  }

  async putIfAbsent(name: string, value: Buffer): Promise<Buffer> {
    // DO NOTHING would return no row when the name is taken.
    const [row] = await this.db.query<{ value: Buffer }>(
      `INSERT INTO tfledger_keyring AS stored (name, value) VALUES ($1, $2)
       ON CONFLICT (name) DO UPDATE SET value = stored.value RETURNING value`,
      [name, value],
    );
    return row?.value ?? value;
  }

  async replace(name: string, expected: Buffer, value: Buffer): Promise<boolean> {
    const rows = await this.db.query(
      'UPDATE tfledger_keyring SET value = $3 WHERE name = $1 AND value = $2 RETURNING name',
      [name, expected, value],
    );
    return rows.length > 0;
  }

  async destroy(name: string): Promise<void> {
    await this.db.query('DELETE FROM tfledger_keyring WHERE name = $1', [name]);
  }

  async names(): Promise<string[]> {
    const rows = await this.db.query<{ name: string }>('SELECT name FROM tfledger_keyring');
    return rows.map((row) => row.name);
  }
}
