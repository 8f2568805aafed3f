import { LedgerError } from '#core';
import { decidePurge, keyIdOf } from '#domain';
import { NO_STREAM } from '#event-store';
import type { Ledger } from '../ledger.js';
import type { Caller } from './state-streams.js';

/**
 * Erases a deleted state, and returns how many versions it had. The event comes first, as it moves new writes
 * to new keys; if a crash then leaves the old ones, purging again destroys them.
 */
export async function purgeState({ states, keyring }: Ledger, name: string, caller: Caller): Promise<number> {
  let versions = 0;
  const { head } = await states.commit(name, caller, (before, tip) => {
    if (tip.revision === NO_STREAM) {
      throw new LedgerError('not-found', 'unknown_state', `There is no state named ${name}.`, {
        remedy: 'List the states with: tfledger states --all',
      });
    }
    versions = before.latest?.version ?? 0;
    return decidePurge(name, before);
  });
  for (let generation = 0; generation < head.generation; generation++) {
    await keyring.destroy(keyIdOf(name, generation));
  }
  return versions;
}
