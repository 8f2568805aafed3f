import { LedgerError } from '#core';
import type { StateEvent } from './events.js';
import { currentVersion, type StateHead } from './head.js';
import { requireUnlocked } from './locking.js';

/** Deleting comes first and can be undone, so no single command destroys a live state. */
export function decidePurge(name: string, head: StateHead): StateEvent[] {
  requireUnlocked(head);
  if (currentVersion(head)) {
    throw new LedgerError(
      'conflict',
      'state_not_deleted',
      `${name} is in use, and only a deleted state can be purged.`,
      {
        remedy: `Delete it first with: tfledger delete --state ${name}`,
      },
    );
  }
  return [
    { type: 'StatePurged', data: { generation: head.generation, versions: head.latest?.version ?? 0 } },
  ];
}
