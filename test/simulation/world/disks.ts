import Database from 'better-sqlite3';
import type { Owner, Scheduler } from './scheduler.js';

const UNLIMITED_PAGES = 1_000_000;
const { prepare } = Database.prototype;

/** Knows whose each SQLite connection is, so that it can end with its owner or run out of space. */
export class Disks {
  private readonly owners = new Map<Database.Database, Owner | undefined>();

  constructor(scheduler: Scheduler) {
    const { owners } = this;
    Database.prototype.prepare = function (this: Database.Database, tables: string) {
      if (!owners.has(this)) owners.set(this, scheduler.current);
      return prepare.call(this, tables);
    } as typeof prepare;
  }

  /** SQLite itself then fails with SQLITE_FULL whenever a file would have to grow. */
  setFull(owner: Owner, full: boolean): void {
    owner.diskFull = full;
    for (const connection of this.connectionsOf(owner)) {
      if (!connection.readonly) connection.exec(`PRAGMA max_page_count = ${full ? 1 : UNLIMITED_PAGES}`);
    }
  }

  /** An open transaction is lost. */
  close(owner: Owner): void {
    for (const connection of this.connectionsOf(owner)) connection.close();
  }

  closeAll(): void {
    for (const connection of this.owners.keys()) connection.close();
  }

  private connectionsOf(owner: Owner): Database.Database[] {
    return [...this.owners.keys()].filter((one) => one.open && this.owners.get(one) === owner);
  }
}
