import type { Compilable, Kysely } from 'kysely';
import type { KeyringStore } from './port.js';

interface SqlDatabase {
  query<Row extends object>(query: Compilable<Row>): Promise<Row[]>;
  /** Removes the copies that the database keeps of overwritten rows, where it can. */
  discardOldPages?(): Promise<void>;
}

type KeyTables = Record<string, { name: string; value: Buffer }>;

/** The keyring as a table, in SQLite or PostgreSQL. */
export class SqlKeyring implements KeyringStore {
  constructor(
    private readonly db: SqlDatabase,
    private readonly builder: Kysely<KeyTables>,
    private readonly table: string,
  ) {}

  async get(name: string): Promise<Buffer | undefined> {
    const select = this.builder.selectFrom(this.table).select('value').where('name', '=', name);
    return (await this.db.query(select))[0]?.value;
  }

  async putIfAbsent(name: string, value: Buffer): Promise<Buffer> {
    // DO NOTHING would return no row when the name is taken.
    const insert = this.builder
      .insertInto(this.table)
      .values({ name, value })
      .onConflict((taken) => taken.column('name').doUpdateSet({ name }));
    return (await this.db.query(insert.returning('value')))[0]?.value ?? value;
  }

  async replace(name: string, expected: Buffer, value: Buffer): Promise<boolean> {
    const update = this.builder.updateTable(this.table).set({ value }).where('name', '=', name);
    const rows = await this.db.query(update.where('value', '=', expected).returning('name'));
    await this.db.discardOldPages?.();
    return rows.length > 0;
  }

  async destroy(name: string): Promise<void> {
    await this.db.query(this.builder.deleteFrom(this.table).where('name', '=', name).returning('name'));
    await this.db.discardOldPages?.();
  }

  async names(): Promise<string[]> {
    const rows = await this.db.query(this.builder.selectFrom(this.table).select('name'));
    return rows.map(({ name }) => name);
  }
}
