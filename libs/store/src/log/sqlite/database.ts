import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Compilable } from 'kysely';
import { hasCode, LedgerError, messageOf } from '#core';
import { Tables } from '../../runtime/tables.js';
import { createPrivateFile, isCorruption } from '../../sqlite-files.js';
import { checkFormat, storeUnavailable } from '../errors.js';
import { SCHEMA } from './tables.js';

const BUSY_TIMEOUT_MS = 10_000;
const OPEN_RETRY_MS = 20;
const MAX_IDLE_WAL_BYTES = 4 * 1024 * 1024;

/** A connection whose failures are LedgerErrors. */
export class SqliteDatabase {
  private readonly tables: Tables;
  /** Made once: making a transaction function takes longer than a short query. */
  private readonly transaction: Database.Transaction<(work: (tables: Tables) => unknown) => unknown>;

  private constructor(
    private readonly file: string,
    private readonly connection: Database.Database,
  ) {
    this.tables = new Tables(connection);
    this.transaction = connection.transaction((work: (tables: Tables) => unknown) => work(this.tables));
  }

  static async open(file: string): Promise<SqliteDatabase> {
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (;;) {
      try {
        return new SqliteDatabase(file, connect(file));
      } catch (error) {
        // Two processes that switch a new file to WAL together get SQLITE_BUSY without any waiting.
        if (!hasCode(error, 'SQLITE_BUSY') || Date.now() > deadline) throw openFailure(file, error);
        await sleep(OPEN_RETRY_MS);
      }
    }
  }

  /** One statement, which is a transaction of its own. */
  query<Row>(query: Compilable<Row>): Promise<Row[]> {
    return this.attempt(() => this.tables.all(query));
  }

  read<T>(work: (tables: Tables) => T): Promise<T> {
    return this.attempt(() => this.transaction.deferred(work) as T);
  }

  write<T>(work: (tables: Tables) => T): Promise<T> {
    return this.attempt(() => this.transaction.immediate(work) as T);
  }

  /** Empties the write-ahead log, which would otherwise keep copies of overwritten rows. */
  async discardOldPages(): Promise<void> {
    await this.attempt(() => this.connection.pragma('wal_checkpoint(TRUNCATE)'));
  }

  close(): void {
    this.connection.close();
  }

  private attempt<T>(work: () => T): Promise<T> {
    return new Promise<T>((resolve) => resolve(work())).catch((error: unknown) => {
      const storeFailed = isSqliteError(error) || !this.connection.open;
      throw storeFailed ? storeFailure(this.file, error) : error;
    });
  }
}

function connect(file: string): Database.Database {
  createPrivateFile(file);
  const connection = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  const format = (): number => connection.pragma('user_version', { simple: true }) as number;
  try {
    checkFormat(file, format());
    connection.pragma('journal_mode = WAL');
    connection.pragma('synchronous = FULL');
    connection.pragma('fullfsync = ON');
    connection.pragma('secure_delete = ON');
    connection.pragma(`journal_size_limit = ${MAX_IDLE_WAL_BYTES}`);
    if (format() === 0) connection.transaction(() => format() === 0 && connection.exec(SCHEMA)).immediate();
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

function isSqliteError(error: unknown): boolean {
  return (error as Error | undefined)?.name === 'SqliteError';
}

function openFailure(file: string, error: unknown): LedgerError {
  if (error instanceof LedgerError) return error;
  if (isSqliteError(error)) return storeFailure(file, error);
  return new LedgerError('unavailable', 'store_unavailable', `Cannot open ${file}: ${messageOf(error)}`, {
    remedy: 'Set TFLEDGER_DATA to a directory that this user can write to.',
    cause: error,
  });
}

function storeFailure(file: string, error: unknown): LedgerError {
  if (!isCorruption(error)) return storeUnavailable(file, error);
  return new LedgerError('internal', 'store_damaged', `${file} is damaged: ${messageOf(error)}`, {
    remedy: 'Keep the file, and restore a backup into a new data directory.',
    cause: error,
  });
}
