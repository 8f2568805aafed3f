import type { Tables } from './tables.js';

const MAX_IDLE_CONNECTIONS = 2;

/** The tables as they were at one moment. */
export interface Snapshot {
  readonly tables: Tables;
  readonly release: () => void;
}

interface Shared {
  readonly tables: Tables;
  readonly version: number;
  users: number;
}

/** Queries that begin between the same two commits share a connection, so a burst of them opens few. */
export class Snapshots {
  private readonly connections = new Set<Tables>();
  private readonly idle: Tables[] = [];
  private newest: Shared | undefined;

  /** `live` is a connection that holds no snapshot. */
  constructor(
    private readonly live: Tables,
    private readonly connect: () => Tables,
  ) {}

  take(): Snapshot {
    const version = this.live.dataVersion();
    if (this.newest?.version !== version) this.newest = { tables: this.begin(), version, users: 0 };
    const shared = this.newest;
    shared.users++;
    return { tables: shared.tables, release: () => this.release(shared) };
  }

  close(): void {
    for (const { database } of this.connections) database.close();
  }

  private begin(): Tables {
    const tables = this.idle.pop() ?? this.connect();
    this.connections.add(tables);
    tables.control('BEGIN');
    // A transaction's moment is that of its first read.
    tables.dataVersion();
    return tables;
  }

  private release(shared: Shared): void {
    if (--shared.users > 0) return;
    const { tables } = shared;
    if (this.newest === shared) this.newest = undefined;
    if (tables.database.inTransaction && this.idle.length < MAX_IDLE_CONNECTIONS) {
      tables.control('ROLLBACK');
      this.idle.push(tables);
    } else {
      tables.database.close();
      this.connections.delete(tables);
    }
  }
}
