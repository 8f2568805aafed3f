import type { KeptRecovery } from '#contract';
import { onOlderServer } from '#core';
import type { LedgerClient } from '#client';

/** The stored reports of a run's recoveries. An older server stores none. */
export function keptRecoveries({ runs }: LedgerClient, id: string): Promise<KeptRecovery[]> {
  return runs.recoveries(id).all().catch(onOlderServer([]));
}
