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
  tfledger_keyring: { name: string; value: Buffer };
}

/** Builds typed queries. It has no connection: PostgresDatabase runs them. */
export const tables = new Kysely<Tables>({
  dialect: {
    createAdapter: () => new PostgresAdapter(),
    createDriver: () => new DummyDriver(),
    createIntrospector: (db) => new PostgresIntrospector(db),
    createQueryCompiler: () => new PostgresQueryCompiler(),
  },
});
