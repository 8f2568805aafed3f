import type { HoldRequest, ReleaseRequest } from '#contract';
import { LedgerError, type Principal } from '#core';
import type { Ledger } from '#store';
import { MANUAL_OPERATION } from './domain/events.js';
import { lockState, unlockState } from './locks.js';
import type { RunRules } from './run-rules.js';
import { stateHead } from './state-streams.js';

/** Returns the id of the lock. Engines that run into it show the reason. */
export async function holdState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  request: HoldRequest,
  rules: RunRules,
): Promise<string> {
  const { who = caller.actor, reason } = request;
  if (reason.trim() === '') {
    throw new LedgerError('invalid', 'no_reason', 'The reason is empty.', {
      remedy: 'Say why the state is held: whoever runs into the lock sees it.',
    });
  }
  const id = ledger.newId();
  await lockState(
    ledger,
    name,
    caller,
    { id, operation: MANUAL_OPERATION, who, engineVersion: '', note: reason },
    rules,
  );
  return id;
}

export async function releaseState(
  ledger: Ledger,
  name: string,
  caller: Principal,
  request: ReleaseRequest,
): Promise<void> {
  const { lock } = await stateHead(ledger, name);
  const force = lock?.operation !== MANUAL_OPERATION;
  if (lock?.id === request.id && force && !request.force) {
    throw new LedgerError(
      'conflict',
      'lock_in_use',
      `An engine holds the lock, for ${lock.actor}, and may still be at work.`,
      {
        remedy: 'If it is dead, add --force. Should it write after all, that write is refused and kept.',
      },
    );
  }
  await unlockState(ledger, name, caller, { lockId: request.id, force, byHand: true, note: request.reason });
}
