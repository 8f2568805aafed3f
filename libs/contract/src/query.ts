import { QueryRows } from './client/query-rows.js';
import type { Transport } from './client/transport.js';
import { SCOPE, SQL, TIME } from './declaring/common-fields.js';
import type { FieldsOf } from './declaring/fields.js';
import { operation, returns } from './declaring/operation.js';
import type { QueryResult, SqlQuery } from './query-results.js';

export interface QueryColumn {
  readonly name: string;
  /** `json` is text that holds JSON. `boolean` is 1 or 0. `time` is text such as 2026-03-01T14:30:00.000Z. */
  readonly type: 'text' | 'integer' | 'boolean' | 'time' | 'json';
  readonly description: string;
}

export interface QueryTable {
  readonly name: string;
  readonly description: string;
  readonly columns: readonly QueryColumn[];
}

export interface QueryExample {
  readonly name: string;
  readonly question: string;
  readonly sql: string;
}

export interface QueryLimits {
  /** For SQLite's own work, without the time that reading states takes. */
  readonly seconds: number;
  readonly memoryMb: number;
  readonly rows: number;
  /** How many statements run at once. */
  readonly concurrency: number;
}

export interface QuerySchema {
  readonly tables: readonly QueryTable[];
  readonly examples: readonly QueryExample[];
  readonly limits: QueryLimits;
}

export const queryOperations = {
  runQuery: operation('POST /query', {
    summary: "Run one SELECT over the states in the token's scope; the rows are streamed",
    needs: 'query',
    body: { ...SQL, ...TIME, ...SCOPE } satisfies FieldsOf<SqlQuery>,
    result: returns.streamed('QueryResult'),
  }),
  describeTables: operation('GET /query/tables', {
    summary: 'The tables that a query can read, with examples and limits',
    needs: 'query',
    result: returns.json<QuerySchema>('QuerySchema'),
  }),
};

export class QueryApi {
  constructor(private readonly transport: Transport) {}

  /** The whole result. For a large one, use `stream`. */
  async run(query: SqlQuery, signal?: AbortSignal): Promise<QueryResult> {
    return (await this.stream(query, signal)).all();
  }

  /** Resolves when the columns are known. Iterating fails if the statement does, even after some rows. */
  stream(query: SqlQuery, signal?: AbortSignal): Promise<QueryRows> {
    return QueryRows.open(this.transport.download(queryOperations.runQuery, query, signal), (unread) =>
      this.transport.onUnread?.(unread),
    );
  }

  tables(): Promise<QuerySchema> {
    return this.transport.call(queryOperations.describeTables, {});
  }
}
