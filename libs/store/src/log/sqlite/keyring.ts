import { precompiled } from '../../runtime/query-builder.js';
import type { KeyringStore } from '../port.js';
import type { SqliteDatabase } from './database.js';
import { tables } from './tables.js';

const selectValue = precompiled(({ name }: { name: string }) =>
  tables.selectFrom('keyring').select('value').where('name', '=', name),
);

export class SqliteKeyring implements KeyringStore {
  constructor(private readonly db: SqliteDatabase) {}

  get(name: string): Promise<Buffer | undefined> {
    return this.db.read(() => this.valueOf(name));
  }

  putIfAbsent(name: string, value: Buffer): Promise<Buffer> {
    return this.db.write(() => {
      const existing = this.valueOf(name);
      if (!existing) this.db.run(tables.insertInto('keyring').values({ name, value }));
      return existing ?? value;
    });
  }

  async replace(name: string, expected: Buffer, value: Buffer): Promise<boolean> {
    const update = tables
      .updateTable('keyring')
      .set({ value })
      .where('name', '=', name)
      .where('value', '=', expected);
    const { changes } = await this.db.write(() => this.db.run(update));
    await this.db.discardOldPages();
    return changes > 0;
  }

  async destroy(name: string): Promise<void> {
    await this.db.write(() => this.db.run(tables.deleteFrom('keyring').where('name', '=', name)));
    await this.db.discardOldPages();
  }

  names(): Promise<string[]> {
    return this.db.read(() =>
      this.db.all(tables.selectFrom('keyring').select('name')).map(({ name }) => name),
    );
  }

  private valueOf(name: string): Buffer | undefined {
    return this.db.all(selectValue({ name }))[0]?.value;
  }
}
