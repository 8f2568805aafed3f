import { createHmac } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { hasCode, inScope, LedgerError } from '#core';
import { storedCheckpoint } from './checkpoint.js';
import { RUNTIME_SCHEMA } from './own-tables.js';
import type { Projection } from './projection.js';
import { Tables, type SqlFunctions } from './tables.js';

const FILE_PREFIX = 'read-models-';
const MAX_WAL_BYTES = 4 * 1024 * 1024;
const BUSY_CODES = ['SQLITE_BUSY', 'SQLITE_BUSY_RECOVERY', 'SQLITE_BUSY_SNAPSHOT'];
const BUSY_POLL_MS = 20;
const MAX_BUSY_POLLS = 3000;
const IN_SCOPE = (scope: string, state: string): number => Number(inScope(scope, state));

/** A projection's transaction spans awaits, so queries use another connection and see only what is committed. */
export interface Connections {
  readonly writer: Tables;
  readonly reader: Tables;
}

/** Named after the store and the projections, so that a change of either starts a new file. */
function fileNameFor(searchKey: Buffer, projections: readonly Projection[]): string {
  const shape = JSON.stringify([
    RUNTIME_SCHEMA,
    ...projections.map(({ schema, revision }) => [schema, revision]),
  ]);
  return `${FILE_PREFIX}${createHmac('sha256', searchKey).update(shape).digest('hex').slice(0, 16)}.sqlite`;
}

function removeFiles(directory: string, matches: (name: string) => boolean): void {
  for (const name of readdirSync(directory)) {
    if (name.startsWith(FILE_PREFIX) && matches(name)) rmSync(join(directory, name), { force: true });
  }
}

/** SQLite's own waiting would block the event loop while another process holds the lock. */
export async function whenNotBusy(action: () => void): Promise<void> {
  for (let polls = 0; polls < MAX_BUSY_POLLS; polls++) {
    try {
      return action();
    } catch (error) {
      if (!hasCode(error, ...BUSY_CODES)) throw error;
      await sleep(BUSY_POLL_MS);
    }
  }
  throw new LedgerError('unavailable', 'read_models_busy', 'Another process is updating the read models.', {
    remedy: 'Try again when it has finished.',
  });
}

async function connect(path: string, functions: SqlFunctions): Promise<Connections> {
  closeSync(openSync(path, 'a', 0o600));
  const writer = new Database(path, { timeout: 0 });
  await whenNotBusy(() => writer.pragma('journal_mode = WAL'));
  writer.pragma('synchronous = NORMAL');
  writer.pragma(`journal_size_limit = ${MAX_WAL_BYTES}`);
  const reader = new Database(path, { readonly: true });
  for (const [name, call] of Object.entries({ in_scope: IN_SCOPE, ...functions }))
    for (const connection of [writer, reader]) connection.function(name, { deterministic: true }, call);
  return { writer: new Tables(writer), reader: new Tables(reader) };
}

export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(String((error as { code?: unknown } | undefined)?.code));
}

export function closeDatabase({ reader, writer }: Connections): void {
  reader.database.close();
  writer.database.close();
}

export function removeDatabases(directory: string): void {
  removeFiles(directory, () => true);
}

export async function openDatabase(
  directory: string,
  searchKey: Buffer,
  projections: readonly Projection[],
): Promise<Connections> {
  const fileName = fileNameFor(searchKey, projections);
  const functions = Object.fromEntries(
    projections.flatMap(({ functions = {} }) => Object.entries(functions)),
  );
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  removeFiles(directory, (name) => !name.startsWith(fileName));
  try {
    const connections = await connect(join(directory, fileName), functions);
    // The server cannot start, and so cannot be told to rebuild, while these pages are damaged.
    storedCheckpoint(connections.reader);
    return connections;
  } catch (error) {
    if (!isCorruption(error)) throw error;
    removeDatabases(directory);
    return connect(join(directory, fileName), functions);
  }
}
