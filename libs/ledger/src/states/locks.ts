import { may, type Principal } from '#core';
import { decideLock, decideUnlock, type LockClaim } from '#domain';
import { requireNoUnseenDoubts } from '../doubts/unseen-doubts.js';
import type { Ledger } from '../ledger.js';
import { requireNoRivalLock } from '../runs/unrecovered.js';

/** How far back a repeated unlock is recognised. The engine repeats within seconds. */
const RELEASE_LOOKBACK_EVENTS = 500;

export interface LockRequest extends Omit<LockClaim, 'note'> {
  readonly note?: string;
}

export interface UnlockRequest {
  readonly lockId?: string;
  readonly force: boolean;
  readonly note?: string;
}

/** Fails with StateLockedError while someone else holds the lock. */
export async function lockState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  request: LockRequest,
): Promise<void> {
  await ledger.states.commit(name, caller, async (head) => {
    if (!head.lock && caller.runId !== undefined) {
      await requireNoRivalLock(ledger, caller.runId);
      await requireNoUnseenDoubts(ledger, head, caller.runId);
    }
    return decideLock(head, { ...request, note: await ledger.states.note(name, head, request.note) });
  });
}

async function wasReleased({ states }: Ledger, name: string, lockId: string): Promise<boolean> {
  const events = await states.recent(name, RELEASE_LOOKBACK_EVENTS);
  return events.some((event) => event.type === 'LockAcquired' && event.data.id === lockId);
}

export async function unlockState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  request: UnlockRequest,
): Promise<void> {
  const { lockId, force } = request;
  await ledger.states.commit(name, caller, async (head) => {
    // A run's token outlives the run, and must not free whoever locked next.
    if (caller.runId !== undefined && caller.runId !== head.lock?.runId) return [];
    const namesAnother = head.lock !== undefined && lockId !== undefined && lockId !== head.lock.id;
    return decideUnlock(head, {
      lockId,
      force,
      actor: caller.actor,
      mayForce: may(caller, 'write'),
      // Someone who forces an old lock must learn that another one stands.
      alreadyReleased: namesAnother && !force && (await wasReleased(ledger, name, lockId)),
      note: await ledger.states.note(name, head, request.note),
    });
  });
}
