import type { Page, StateLock } from '#contract';
import type { Principal } from '#core';
import type { HeldLock } from '#domain';
import { mapPageInTurn, pageOf, type Paging } from '../paging.js';
import type { ReadModels } from '../read-models.js';
import { LOCK_COMMIT, lockSummary } from './list-states.js';

export async function listLocks(
  models: ReadModels,
  caller: Principal,
  paging: Paging,
): Promise<Page<StateLock>> {
  const rows = (await models.current()).all<{ state: string; lock: string; lock_commit: string | null }>(
    `SELECT state, head -> '$.lock' AS lock, ${LOCK_COMMIT} FROM states
     WHERE state > ? AND lock IS NOT NULL AND in_scope(?, state) ORDER BY state LIMIT ?`,
    paging.cursor ?? '',
    caller.scope,
    paging.limit + 1,
  );
  const now = models.ledger.clock().getTime();
  return mapPageInTurn(
    pageOf(rows, paging, (row) => row.state),
    async ({ state, lock: stored, lock_commit: commit }) => {
      const lock = JSON.parse(stored) as HeldLock;
      const ageSeconds = Math.max(0, Math.floor((now - Date.parse(lock.acquiredAt)) / 1000));
      return { state, ...lockSummary(lock, commit), ageSeconds, reason: await models.note(state, lock.note) };
    },
  );
}
