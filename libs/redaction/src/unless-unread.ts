import { hasCode } from '#core';
import type { StateReader } from './reader.js';

/** For one state's part in a query across states: its trouble must not cost the others their answer. */
export async function unlessUnread<Item>(
  reader: StateReader,
  find: (reader: StateReader) => Promise<Item[]>,
): Promise<Item[]> {
  try {
    return reader.unread.has(reader.state) ? [] : await find(reader);
  } catch (error) {
    // Whether a damaged pack is read depends on the value that is sought, so failing would confirm a guess.
    if (hasCode(error, 'payload_damaged')) return [];
    throw error;
  }
}
