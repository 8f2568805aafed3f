import type { LedgerClient } from '#client';
import type { ScannedState } from '#terraform';
import type { Downloads } from './downloads.js';
import type { History } from './source.js';
import { scan } from './state-content.js';

/** Whether a migrated state's old location still has the version that moved. Every write raises the serial. */
export async function isAsItWasLeft(
  { states }: LedgerClient,
  state: string,
  found: ScannedState,
): Promise<boolean> {
  const { migratedFrom } = await states.get(state);
  for await (const { version, lineage, serial } of states.versions(state)) {
    if (version === migratedFrom?.version)
      return lineage === found.lineage && serial?.toString() === found.serial;
  }
  return false;
}

export function writtenAfterMove(location: string): string {
  return `${location} was written after the move, and tfledger does not have that write. Find the pipeline that still uses it.`;
}

/** Removing the old object is only tidying up. */
export async function warningsSinceMove(
  client: LedgerClient,
  downloads: Downloads,
  state: string,
  { key, location, versions }: History,
): Promise<string[]> {
  const newest = versions.at(-1);
  if (!newest) return [];
  return downloads.holding(newest, async () => {
    const bytes = await downloads.read(key, newest);
    return !bytes || (await isAsItWasLeft(client, state, scan(bytes))) ? [] : [writtenAfterMove(location)];
  });
}
