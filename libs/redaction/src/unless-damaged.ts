import { hasCode } from '#core';

/** For one state's part in a query across states: its damage must not cost the others their answer. */
export async function unlessDamaged<Item>(find: () => Promise<Item[]>): Promise<Item[]> {
  try {
    return await find();
  } catch (error) {
    if (hasCode(error, 'history_damaged') || hasCode(error, 'payload_damaged')) return [];
    throw error;
  }
}
