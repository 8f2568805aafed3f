import { createHmac } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { inScope } from '#core';
import type { Ledger } from '../ledger.js';
import { createPrivateFile, isCorruption } from '../sqlite-files.js';
import { belongsTo, resetTables, storedCheckpoint } from './checkpoint.js';
import { RUNTIME_SCHEMA } from './own-tables.js';
import type { Projection } from './projection.js';
import { Snapshots } from './snapshots.js';
import { Tables } from './tables.js';
import { whenNotBusy, Writer, type WaitingWriters } from './writer.js';

const FILE_PREFIX = 'read-models-';
const MAX_WAL_BYTES = 4 * 1024 * 1024;
const READER_CACHE_KIB = 2048;
const IN_SCOPE = (scope: string, state: string): number => Number(inScope(scope, state));

export interface DatabaseSettings {
  readonly ledger: Ledger;
  readonly projections: readonly Projection[];
  readonly directory: string;
  readonly waiting?: WaitingWriters;
  /** The file is another thread's, which alone may make, empty or replace it. */
  readonly joins?: boolean;
}

/** Named after the store and the projections, so that a change of either starts a new file. */
function fileNameFor({ ledger, projections }: DatabaseSettings): string {
  const shape = JSON.stringify([
    RUNTIME_SCHEMA,
    ...projections.map(({ schema, revision }) => [schema, revision]),
  ]);
  const name = createHmac('sha256', ledger.keyring.searchKey).update(shape).digest('hex').slice(0, 16);
  return `${FILE_PREFIX}${name}.sqlite`;
}

function removeFiles(directory: string, matches: (name: string) => boolean): void {
  for (const name of readdirSync(directory)) {
    if (name.startsWith(FILE_PREFIX) && matches(name)) rmSync(join(directory, name), { force: true });
  }
}

/** The connections to the file of read models. */
export class ReadModelDatabase {
  writer!: Writer;
  /** Sees each commit at once, parts of events too. Queries read a snapshot. */
  live!: Tables;
  snapshots!: Snapshots;

  private constructor(private readonly settings: DatabaseSettings) {}

  static async open(settings: DatabaseSettings): Promise<ReadModelDatabase> {
    const { directory } = settings;
    const database = new ReadModelDatabase(settings);
    if (settings.joins) {
      await database.connect();
      return database;
    }
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    const fileName = fileNameFor(settings);
    removeFiles(directory, (name) => !name.startsWith(fileName));
    try {
      await database.connect();
    } catch (error) {
      // The server cannot start, and so cannot be told to rebuild, while the first pages are damaged.
      if (!isCorruption(error)) throw error;
      await database.replace();
    }
    return database;
  }

  /** Reads every page, without a pause. Some damage makes it throw. */
  isSound(): boolean {
    // The other connections may have pages in memory that are damaged on disk.
    const { database } = this.connection({ readonly: true });
    try {
      return database.pragma('quick_check(1)', { simple: true }) === 'ok';
    } finally {
      database.close();
    }
  }

  /** Starts a new file. The queries that still read the old one fail, as they must not go on with empty tables. */
  async replace(): Promise<void> {
    this.close();
    removeFiles(this.settings.directory, () => true);
    await this.connect();
  }

  close(): void {
    this.snapshots?.close();
    this.live?.database.close();
    this.writer?.tables.database.close();
  }

  private connection(options: Database.Options): Tables {
    const { directory, projections } = this.settings;
    const database = new Database(join(directory, fileNameFor(this.settings)), {
      ...options,
      fileMustExist: true,
    });
    for (const functions of [{ in_scope: IN_SCOPE }, ...projections.map((one) => one.functions ?? {})])
      for (const [name, call] of Object.entries(functions))
        database.function(name, { deterministic: true }, call);
    return new Tables(database);
  }

  private reader(): Tables {
    const tables = this.connection({ readonly: true });
    tables.database.pragma(`cache_size = -${READER_CACHE_KIB}`);
    return tables;
  }

  private async connect(): Promise<void> {
    const { ledger, projections, directory, waiting, joins } = this.settings;
    if (!joins) createPrivateFile(join(directory, fileNameFor(this.settings)));
    const writer = (this.writer = new Writer(this.connection({ timeout: 0 }), waiting));
    const { database } = writer.tables;
    await whenNotBusy(() => database.pragma('journal_mode = WAL'));
    database.pragma('synchronous = NORMAL');
    database.pragma(`journal_size_limit = ${MAX_WAL_BYTES}`);
    const found = storedCheckpoint(writer.tables);
    if (!joins && !(await belongsTo(ledger.store, found))) {
      await writer.transaction((tables) => {
        if (storedCheckpoint(tables)?.epoch === found?.epoch)
          resetTables(tables, projections, ledger.newId());
      });
    }
    this.live = this.reader();
    this.snapshots = new Snapshots(this.live, () => this.reader());
  }
}
