import { emptyEventStoreDbUrl } from './eventstoredb.js';
import { Postgres } from './postgres.js';

/** For each kind of store, the TFLEDGER_STORE of a new, empty one. */
export const EMPTY_STORES = {
  SQLite: async () => '',
  PostgreSQL: async () => (await Postgres.start()).createDatabase(),
  EventStoreDB: emptyEventStoreDbUrl,
};
