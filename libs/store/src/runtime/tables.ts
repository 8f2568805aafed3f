import type { Database, Statement } from 'better-sqlite3';
import { sql, type Compilable, type RawBuilder } from 'kysely';
import { LRUCache } from 'lru-cache';
import { inScope, type Principal } from '#core';

const MAX_STATEMENTS = 500;

export type SqlFunctions = Readonly<Record<string, (...values: string[]) => number>>;

/** Whether the state in a column is one that the caller may see. */
export function reachedBy({ scope }: Principal, column = 'state'): RawBuilder<boolean> {
  return sql`in_scope(${scope}, ${sql.ref(column)})`;
}

/** A connection to the read models. */
export class Tables {
  private readonly statements = new LRUCache<string, Statement>({ max: MAX_STATEMENTS });

  constructor(
    readonly database: Database,
    functions: SqlFunctions,
  ) {
    const all = { in_scope: (scope: string, state: string) => Number(inScope(scope, state)), ...functions };
    for (const [name, call] of Object.entries(all)) database.function(name, { deterministic: true }, call);
  }

  /** Returns the id of the last inserted row, and how many rows changed. */
  run(query: Compilable): { id: number; changes: number } {
    const { sql: text, parameters } = query.compile();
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

  /** The one column of every row. */
  column<Row extends object>(query: Compilable<Row>): Row[keyof Row][] {
    return this.all(query).map((row) => Object.values(row)[0] as Row[keyof Row]);
  }

  /** For statements about transactions, which take no values. */
  control(statement: string): void {
    this.prepare(statement).run();
  }

  private prepare(text: string): Statement {
    const statement = this.statements.get(text) ?? this.database.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}
