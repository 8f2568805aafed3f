import { precompiled } from '../../runtime/query-builder.js';
import type { KeyringStore } from '../port.js';
import type { PostgresDatabase } from './database.js';
import { tables } from './tables.js';

const selectValue = precompiled(({ name }: { name: string }) =>
  tables.selectFrom('tfledger_keyring').select('value').where('name', '=', name),
);

export class PostgresKeyring implements KeyringStore {
  constructor(private readonly db: PostgresDatabase) {}

  async get(name: string): Promise<Buffer | undefined> {
    const [row] = await this.db.query(selectValue({ name }));
    return row?.value;
  }

  async putIfAbsent(name: string, value: Buffer): Promise<Buffer> {
    // DO NOTHING would return no row when the name is taken.
    const [row] = await this.db.query(
      tables
        .insertInto('tfledger_keyring')
        .values({ name, value })
        .onConflict((taken) =>
          taken.column('name').doUpdateSet((row) => ({ value: row.ref('tfledger_keyring.value') })),
        )
        .returning('value'),
    );
    return row?.value ?? value;
  }

  async replace(name: string, expected: Buffer, value: Buffer): Promise<boolean> {
    const rows = await this.db.query(
      tables
        .updateTable('tfledger_keyring')
        .set({ value })
        .where('name', '=', name)
        .where('value', '=', expected)
        .returning('name'),
    );
    return rows.length > 0;
  }

  async destroy(name: string): Promise<void> {
    await this.db.query(tables.deleteFrom('tfledger_keyring').where('name', '=', name));
  }

  async names(): Promise<string[]> {
    const rows = await this.db.query(tables.selectFrom('tfledger_keyring').select('name'));
    return rows.map((row) => row.name);
  }
}
