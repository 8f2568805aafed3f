import { DummyDriver, Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from 'kysely';

/** As the migrations leave them. The driver gives a bigint as text. */
export interface Tables {
  tfledger_log: { format: number; last_position: string };
  tfledger_events: {
    position: string;
    revision: string;
    id: string;
    stream: string;
    type: string;
    hash: Buffer;
    data: Buffer;
  };
}

/** Builds typed queries. It has no connection: PostgresDatabase runs them. */
export function queryBuilder<Schema>(): Kysely<Schema> {
  return new Kysely<Schema>({
    dialect: {
      createAdapter: () => new PostgresAdapter(),
      createDriver: () => new DummyDriver(),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    },
  });
}
