import type { Readable } from 'node:stream';
import { hasCode, LedgerError } from '#core';
import { createBackup, NO_STREAM, type Ledger, type StoredRecord } from '#store';
import { isStateEvent } from './domain/events.js';
import { decidePurge } from './domain/purging.js';
import { commitToState, keyIdOf, type Caller } from './state-streams.js';

/**
 * Erases a deleted state, and returns how many versions it had. The event comes first, as it moves new writes
 * to new keys; if a crash then leaves the old ones, purging again destroys them. `isKnown` is asked about
 * a state without a stream, which may still have runs.
 */
export async function purgeState(
  ledger: Ledger,
  name: string,
  caller: Caller,
  isKnown = (): Promise<boolean> => Promise.resolve(false),
): Promise<number> {
  let versions = 0;
  const { head } = await commitToState(ledger, name, caller, async (before, tip) => {
    if (tip.revision === NO_STREAM && !(await isKnown())) {
      throw new LedgerError('not-found', 'unknown_state', `There is no state named ${name}.`, {
        remedy: 'List the states with: tfledger states --all',
      });
    }
    versions = before.latest?.version ?? 0;
    return decidePurge(name, before);
  });
  for (let generation = 0; generation < head.generation; generation++) {
    await ledger.keyring.destroy(keyIdOf(name, generation));
  }
  return versions;
}

function purgedKey({ formats }: Ledger, record: StoredRecord): string | undefined {
  if (record.type !== 'StatePurged') return undefined;
  try {
    const { event } = formats.decode(record);
    return isStateEvent(event) && event.type === 'StatePurged'
      ? keyIdOf(event.state, event.data.generation)
      : undefined;
  } catch (error) {
    // A damaged store needs its backup most.
    if (hasCode(error, 'event_damaged')) return undefined;
    throw error;
  }
}

/** A backup that tells of a purge lacks its key, even if the purge was still under way or was interrupted. */
export function backUp(ledger: Ledger): Readable {
  return createBackup(ledger.store, (record) => purgedKey(ledger, record));
}
