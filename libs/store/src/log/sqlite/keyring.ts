import type { KeyringStore } from '../port.js';
import type { SqliteDatabase } from './database.js';

export class SqliteKeyring implements KeyringStore {
  constructor(private readonly db: SqliteDatabase) {}

  get(name: string): Promise<Buffer | undefined> {
    return this.db.read(() => this.valueOf(name));
  }

  putIfAbsent(name: string, value: Buffer): Promise<Buffer> {
    return this.db.write(() => {
      const existing = this.valueOf(name);
      if (!existing) this.db.sql('INSERT INTO keyring (name, value) VALUES (?, ?)').run(name, value);
      return existing ?? value;
    });
  }

  async replace(name: string, expected: Buffer, value: Buffer): Promise<boolean> {
    const { changes } = await this.db.write(() =>
      this.db.sql('UPDATE keyring SET value = ? WHERE name = ? AND value = ?').run(value, name, expected),
    );
    await this.db.discardOldPages();
    return changes > 0;
  }

  async destroy(name: string): Promise<void> {
    await this.db.write(() => this.db.sql('DELETE FROM keyring WHERE name = ?').run(name));
    await this.db.discardOldPages();
  }

  names(): Promise<string[]> {
    return this.db.read(() => this.db.sql<string>('SELECT name FROM keyring').pluck().all());
  }

  private valueOf(name: string): Buffer | undefined {
    return this.db.sql<Buffer>('SELECT value FROM keyring WHERE name = ?').pluck().get(name);
  }
}
