import { may, type Principal } from '#core';
import type { Ledger } from '#store';
import type { LockClaim } from './domain/events.js';
import { decideLock, decideUnlock } from './domain/locking.js';
import type { RunRules } from './run-rules.js';
import { commitToState, sealNote } from './state-streams.js';

export interface LockRequest extends Omit<LockClaim, 'note'> {
  readonly note?: string;
}

export interface UnlockRequest {
  readonly lockId?: string;
  readonly force: boolean;
  readonly byHand?: boolean;
  readonly note?: string;
}

/** Fails with StateLockedError while someone else holds the lock. */
export async function lockState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  request: LockRequest,
  rules: RunRules,
): Promise<void> {
  await commitToState(ledger, name, caller, async (head) => {
    const { runId } = caller;
    const endedRuns =
      !head.lock && runId !== undefined
        ? await rules.admitRun({ ledger, name, head, caller }, runId)
        : undefined;
    return decideLock(
      head,
      { ...request, note: await sealNote(ledger, name, head, request.note) },
      endedRuns,
    );
  });
}

export async function unlockState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  { lockId, force, byHand, note }: UnlockRequest,
): Promise<void> {
  await commitToState(ledger, name, caller, async (head) => {
    // A run's token outlives the run, and must not free whoever locked next.
    if (caller.runId !== undefined && caller.runId !== head.lock?.runId) return [];
    const terms = { lockId, force, byHand, actor: caller.actor, mayForce: may(caller, 'write') };
    return decideUnlock(head, { ...terms, note: await sealNote(ledger, name, head, note) });
  });
}
