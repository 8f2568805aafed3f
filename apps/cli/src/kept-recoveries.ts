import type { KeptRecovery } from '#api';
import type { LedgerClient } from '#client';
import { hasCode } from '#core';

/** An older server keeps none. */
export async function keptRecoveries({ runs }: LedgerClient, id: string): Promise<KeptRecovery[]> {
  try {
    return await runs.recoveries(id).all();
  } catch (error) {
    if (hasCode(error, 'unknown_route')) return [];
    throw error;
  }
}
