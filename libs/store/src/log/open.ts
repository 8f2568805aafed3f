import { invalidStoreUrl } from './errors.js';
import type { EventStore } from './port.js';

export interface StoreLocation {
  readonly dataDirectory: string;
  /** Without one, the store is a SQLite file in the data directory. */
  readonly url?: string;
}

/** Opens a store, setting it up if it is new. Only the chosen store's driver is loaded. */
export async function openEventStore(location: StoreLocation): Promise<EventStore> {
  const url = location.url?.trim();
  if (!url) return (await import('./sqlite/store.js')).SqliteStore.open(location.dataDirectory);
  if (/^postgres(ql)?:\/\//.test(url)) return (await import('./postgres/store.js')).PostgresStore.open(url);
  if (/^(esdb|kurrentdb)(\+discover)?:\/\//.test(url)) {
    return (await import('./eventstoredb/store.js')).EventStoreDbStore.open(url);
  }
  throw invalidStoreUrl('does not start with postgres:// or esdb://');
}
