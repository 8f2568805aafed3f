import type { KeptRecovery } from '#contract';
import { hasCode } from '#core';
import type { LedgerClient } from '#client';

/** The stored reports of a run's recoveries. An older server stores none. */
export async function keptRecoveries({ runs }: LedgerClient, id: string): Promise<KeptRecovery[]> {
  try {
    return await runs.recoveries(id).all();
  } catch (error) {
    if (hasCode(error, 'unknown_route')) return [];
    throw error;
  }
}
