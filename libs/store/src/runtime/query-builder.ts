import {
  DummyDriver,
  Kysely,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  sql,
  type Compilable,
  type RawBuilder,
} from 'kysely';

/** Builds typed queries on a feature's own tables. It has no connection: `Tables` runs them, synchronously. */
export function queryBuilder<Schema>(): Kysely<Schema> {
  return new Kysely<Schema>({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createDriver: () => new DummyDriver(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  });
}

class Placeholder {
  constructor(readonly name: string) {}
}

/** For a query that runs once for each object: it is built once. `build` may only pass its values on. */
export function precompiled<Values extends object, Row>(
  build: (values: Values) => Compilable<Row>,
): (values: Values) => Compilable<Row> {
  const placeholders = new Proxy({} as Values, { get: (_, name: string) => new Placeholder(name) });
  const query = build(placeholders).compile();
  const fill = (values: Values): unknown[] =>
    query.parameters.map((one) => (one instanceof Placeholder ? values[one.name as keyof Values] : one));
  return (values) => ({ compile: () => ({ ...query, parameters: fill(values) }) });
}

/** A column of JSON text. */
export type Json<Value> = string & { readonly parsed?: Value };

export function toJson<Value>(value: Value): Json<Value> {
  return JSON.stringify(value);
}

export function fromJson<Value>(text: Json<Value>): Value {
  return JSON.parse(text) as Value;
}

/** Whether a column has one of any number of values. A plain `in` takes a parameter for each, and SQLite limits those. */
export function isAmong(column: string, values: readonly (string | number)[]): RawBuilder<boolean> {
  return sql`${sql.ref(column)} IN (SELECT value FROM json_each(${JSON.stringify(values)}))`;
}
