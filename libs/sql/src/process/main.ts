// A process that runs one statement at a time. It has no key and opens no file: all that it knows, it was given.
import { LRUCache } from 'lru-cache';
import type { FromProcess, Setup, SqlFailure, Statement } from '../protocol.js';
import { ask, receive, Refusal } from './channel.js';
import { LoadedTables, type ValueCache } from './loaded-tables.js';
import { runStatement } from './run-statement.js';
import { watchOver } from './watchdog.js';

const MAX_DATABASES = 4;

const setup = receive<Setup>();
const limitBytes = setup.memoryMb * 2 ** 20;
watchOver(limitBytes);

const values: ValueCache = new LRUCache({
  maxSize: limitBytes / 8,
  sizeCalculation: (chunk) => chunk.reduce((size, value) => size + (value?.length ?? 0) + 32, 1),
});
const databases = new LRUCache<string, LoadedTables>({
  max: MAX_DATABASES,
  memoMethod: () => new LoadedTables(setup.tables, values),
  dispose: ({ database }) => void database.close(),
});

function failureOf(error: unknown, { database }: LoadedTables): SqlFailure {
  const { message } = error as Error;
  if (error instanceof Refusal) return { cause: error.cause, message };
  const functions = message.startsWith('no such function')
    ? database.prepare<[], string>('SELECT DISTINCT name FROM pragma_function_list').pluck().all()
    : undefined;
  return { cause: 'statement', message, functions };
}

function outcomeOf(statement: Statement): Partial<FromProcess & { needs: 'statement' }> {
  // What others left loaded must not take this statement's memory.
  if (!databases.has(statement.database) && process.memoryUsage.rss() > limitBytes / 3) databases.clear();
  const loaded = databases.memo(statement.database);
  try {
    return { finished: runStatement(loaded, statement, setup) };
  } catch (error) {
    return { failure: failureOf(error, loaded) };
  }
}

for (let outcome = {}; ;)
  outcome = outcomeOf(ask<Statement>({ ...outcome, needs: 'statement', rss: process.memoryUsage.rss() }));
