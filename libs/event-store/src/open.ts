import { LedgerError } from '#core';
import type { EventStore } from './port.js';

export interface StoreLocation {
  readonly dataDirectory: string;
  /** Without one, the store is a SQLite file in the data directory. */
  readonly url?: string;
}

/** Opens a store, setting it up if it is new. Only the chosen store's driver is loaded. */
export async function openEventStore({ dataDirectory, url }: StoreLocation): Promise<EventStore> {
  if (!url) return (await import('./sqlite/store.js')).SqliteStore.open(dataDirectory);
  // The URL may hold a password, so no part of it is repeated.
  throw new LedgerError('invalid', 'invalid_store_url', 'TFLEDGER_STORE does not name a kind of store.', {
    remedy: 'Leave it unset to use SQLite in the data directory.',
  });
}
