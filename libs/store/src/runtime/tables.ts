import type { Database, Statement } from 'better-sqlite3';
import { sql, type Compilable, type RawBuilder } from 'kysely';
import { LRUCache } from 'lru-cache';
import { getOrAdd, scopesWith, type Principal } from '#core';

const MAX_STATEMENTS = 500;

export type SqlFunctions = Readonly<Record<string, (...values: string[]) => number>>;

/** Whether the state in a column matches a glob. */
export function withinScope(scope: string, column = 'state'): RawBuilder<boolean> {
  return sql`in_scope(${scope}, ${sql.ref(column)})`;
}

/** Whether the state in a column is one that the caller may see. */
export function reachedBy(caller: Principal, column = 'state'): RawBuilder<boolean> {
  const matches = scopesWith(caller, 'query').map((scope) => withinScope(scope, column));
  return matches.length === 0 ? sql`FALSE` : sql`(${sql.join(matches, sql` OR `)})`;
}

/** Runs queries on a SQLite connection. */
export class Tables {
  private readonly statements = new LRUCache<string, Statement>({ max: MAX_STATEMENTS });

  /** How often `run` was called. */
  writes = 0;

  constructor(readonly database: Database) {}

  /** Returns the id of the last inserted row, and how many rows changed. */
  run(query: Compilable): { id: number; changes: number } {
    const { sql: text, parameters } = query.compile();
    this.writes++;
    const { lastInsertRowid, changes } = this.prepare(text).run(...parameters);
    return { id: Number(lastInsertRowid), changes };
  }

  get<Row>(query: Compilable<Row>): Row | undefined {
    const { sql: text, parameters } = query.compile();
    return this.prepare(text).get(...parameters) as Row | undefined;
  }

  all<Row>(query: Compilable<Row>): Row[] {
    const { sql: text, parameters } = query.compile();
    return this.prepare(text).all(...parameters) as Row[];
  }

  /** Reads only as many rows as are taken. */
  iterate<Row>(query: Compilable<Row>): Iterable<Row> {
    const { sql: text, parameters } = query.compile();
    return this.prepare(text).iterate(...parameters) as Iterable<Row>;
  }

  /** The one column of every row. */
  column<Row extends object>(query: Compilable<Row>): Row[keyof Row][] {
    return this.all(query).map((row) => Object.values(row)[0] as Row[keyof Row]);
  }

  /** For statements about transactions, which take no values. */
  control(statement: string): void {
    this.prepare(statement).run();
  }

  /** Changes when another connection commits. */
  dataVersion(): number {
    return this.prepare('PRAGMA data_version').pluck().get() as number;
  }

  private prepare(text: string): Statement {
    return getOrAdd(this.statements, text, () => this.database.prepare(text));
  }
}
