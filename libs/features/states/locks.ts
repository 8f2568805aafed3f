import { hasCode, may, type Principal } from '#core';
import type { Ledger } from '#store';
import type { LockClaim } from './domain/events.js';
import { requestPrint } from './domain/head.js';
import { decideLock, decideUnlock, decideWithdrawal } from './domain/locking.js';
import type { RunRules } from './run-rules.js';
import { commitToState, sealNote } from './state-streams.js';

export interface LockRequest extends Omit<LockClaim, 'note' | 'request'> {
  readonly note?: string;
}

export interface UnlockRequest {
  readonly lockId?: string;
  /** In place of `lockId`. Another token's lock is then left alone. */
  readonly tokenPrint?: string;
  readonly force: boolean;
  readonly byHand?: boolean;
  readonly note?: string;
}

/**
 * Fails with StateLockedError while someone else holds the lock. An engine that is told of an outage leaves without
 * unlocking, so a lock that the store may have granted all the same is withdrawn when it answers again.
 */
export async function lockState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  request: LockRequest,
  rules: RunRules,
): Promise<void> {
  const claim: LockClaim = { ...request, note: undefined, request: requestPrint(ledger.newId()) };
  let claimedAt: number | undefined;
  try {
    await commitToState(ledger, name, caller, async (head, tip) => {
      const { runId } = caller;
      const endedRuns =
        !head.lock && runId !== undefined
          ? await rules.admitRun({ ledger, name, head, caller }, runId)
          : undefined;
      const note = await sealNote(ledger, name, head, request.note);
      const events = decideLock(head, { ...claim, note }, endedRuns);
      if (events.length > 0) claimedAt = tip.revision;
      return events;
    });
  } catch (error) {
    if (claimedAt !== undefined && hasCode(error, 'store_unavailable'))
      ledger.afterOutage.add(() =>
        commitToState(ledger, name, caller, (head, tip) =>
          decideWithdrawal(head, claim, tip.revision === claimedAt),
        ),
      );
    throw error;
  }
}

export async function unlockState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  { lockId, tokenPrint, force, byHand, note }: UnlockRequest,
): Promise<void> {
  await commitToState(ledger, name, caller, async (head) => {
    // A run's token outlives the run, and must not free whoever locked next.
    if (caller.runId !== undefined && caller.runId !== head.lock?.runId) return [];
    if (tokenPrint !== undefined && tokenPrint !== head.lock?.tokenPrint) return [];
    const terms = { lockId, force, byHand, actor: caller.actor, mayForce: may(caller, 'write', name) };
    return decideUnlock(head, { ...terms, note: await sealNote(ledger, name, head, note) });
  });
}
