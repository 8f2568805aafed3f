import type { Database, Statement } from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { inScope } from '#core';
import { addressMatcher } from '../objects/selection.js';

const MAX_STATEMENTS = 500;

type SqlValue = string | number | bigint | Buffer | null | undefined;

/** Positional values for `?`, or one object for `@name`. */
type Parameters = readonly SqlValue[] | readonly [Readonly<Record<string, SqlValue>>];

/** A connection to the read models. SQL may call `in_scope(scope, state)` and `selects(target, address)`. */
export class Sql {
  private readonly statements = new LRUCache<string, Statement>({ max: MAX_STATEMENTS });

  constructor(readonly database: Database) {
    database.function('in_scope', { deterministic: true }, (scope: string, state: string) =>
      Number(inScope(scope, state)),
    );
    database.function('selects', { deterministic: true }, addressMatcher());
  }

  /** Returns the id of the last inserted row, and how many rows changed. */
  run(sql: string, ...parameters: Parameters): { id: number; changes: number } {
    const { lastInsertRowid, changes } = this.prepare(sql).run(...parameters);
    return { id: Number(lastInsertRowid), changes };
  }

  get<Row>(sql: string, ...parameters: Parameters): Row | undefined {
    return this.prepare(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: Parameters): Row[] {
    return this.prepare(sql).all(...parameters) as Row[];
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...parameters: Parameters): Value[] {
    return this.all<Record<string, Value>>(sql, ...parameters).map((row) => Object.values(row)[0] as Value);
  }

  private prepare(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
