import { LedgerError, type PayloadRef } from '#core';
import {
  MANUAL_OPERATION,
  UNKNOWN_OPERATION,
  type LockClaim,
  type LockTrace,
  type StateEvent,
} from './events.js';
import { requestPrint, requestsFor, type HeldLock, type StateHead } from './head.js';
import { requireHosted, USE_ITS_BACKEND } from './mirror-head.js';

/** Forcing a recorded run's lock would leave its results out of the state. */
function remedyFor({ id, runId, operation, tokenPrint }: HeldLock): string {
  if (operation === MANUAL_OPERATION)
    return 'It is held by hand. See why with "tfledger locks", and release it with "tfledger unlock".';
  const force = tokenPrint === undefined ? `terraform force-unlock ${id}` : 'tfledger unlock --force';
  const command = runId === undefined ? force : `tfledger recover ${runId}`;
  return `Wait for it to finish or, if it is dead, run: ${command}`;
}

function holderOf({ actor, who, operation }: HeldLock): string {
  return `${actor}${who && ` (${who})`}${operation === UNKNOWN_OPERATION ? '' : ` for ${operation}`}`;
}

export class StateLockedError extends LedgerError {
  constructor(readonly lock: HeldLock) {
    super('conflict', 'state_locked', `The state is locked by ${holderOf(lock)}, since ${lock.acquiredAt}.`, {
      remedy: remedyFor(lock),
    });
  }
}

export function traceOf(lock: LockClaim | undefined): LockTrace {
  return lock ? { lockId: lock.id, operation: lock.operation, who: lock.who } : {};
}

/** Lock holders do not read the state again before they write, so the server changes it only unlocked. */
export function requireUnlocked(head: StateHead): void {
  if (head.lock) throw new StateLockedError(head.lock);
}

export function decideLock(head: StateHead, claim: LockClaim, endedRuns?: readonly string[]): StateEvent[] {
  requireHosted(head, USE_ITS_BACKEND);
  // The engine repeats a LOCK whose reply was lost; refusing would lock it out by its own lock.
  // It may learn from either that it holds the lock, so that stands until every request is withdrawn.
  if (head.lock?.id === claim.id)
    return head.lock.request === undefined
      ? []
      : [{ type: 'LockRepeated', data: { ...traceOf(claim), request: claim.request } }];
  requireUnlocked(head);
  return [{ type: 'LockAcquired', data: { ...claim, endedRuns } }];
}

/**
 * For a request that failed while the store may have granted it. `mayYetLand` is set while the stream is where
 * that request found it: any event then keeps its append from ever being committed.
 */
export function decideWithdrawal({ lock }: StateHead, claim: LockClaim, mayYetLand: boolean): StateEvent[] {
  const withdrawn: StateEvent = {
    type: 'LockWithdrawn',
    data: { ...traceOf(claim), request: claim.request },
  };
  const requests = lock ? requestsFor(lock) : [];
  if (!requests.some((one) => one === claim.request)) return mayYetLand ? [withdrawn] : [];
  return requests.length > 1 ? [withdrawn] : [withdrawn, { type: 'LockReleased', data: traceOf(lock) }];
}

export interface Unlock {
  /** Absent in Terraform's force-unlock, which names no lock. */
  readonly lockId?: string;
  readonly force: boolean;
  /** A person asks, and takes success to mean that the state is free. */
  readonly byHand?: boolean;
  readonly actor: string;
  /** Whether the actor may break a lock that is not their own. */
  readonly mayForce: boolean;
  readonly note?: PayloadRef;
}

export function decideUnlock({ lock, pastLocks = [] }: StateHead, unlock: Unlock): StateEvent[] {
  if (!lock) return [];
  if (unlock.lockId !== undefined && unlock.lockId !== lock.id) {
    // An engine's repeat is harmless, but someone who forces or releases an old lock must learn that another one stands.
    if (!unlock.force && !unlock.byHand && pastLocks.includes(requestPrint(unlock.lockId))) return [];
    throw new StateLockedError(lock);
  }
  const own = unlock.actor === lock.actor;
  if (own && !unlock.force) return [{ type: 'LockReleased', data: traceOf(lock) }];
  if (!own && !unlock.mayForce) {
    throw new LedgerError('forbidden', 'forbidden', `The lock belongs to ${lock.actor}.`, {
      remedy: 'Use a writer or admin token to force it.',
    });
  }
  return [{ type: 'LockForced', data: { ...traceOf(lock), holder: lock.actor, note: unlock.note } }];
}
