import { LedgerError, type Principal } from '#core';
import { hashToken } from '#features/access';
import { explainRunLock, runsOf, runStatus } from '#features/runs';
import {
  APPLY_OPERATION,
  MANUAL_OPERATION,
  PLAN_OPERATION,
  requestPrint,
  UNKNOWN_OPERATION,
  type LockRequest,
  type StateLockedError,
} from '#features/states';
import type { Ledger } from '#store';

/** The cloud protocol names no lock, so the token is all that tells one engine from another. */
export function tokenPrintOf(ledger: Ledger, token: string): string {
  return requestPrint(hashToken(ledger, token));
}

/**
 * A run's token has one engine, so a second request is a repeat and gets the same id. Any other token may be
 * shared, and its second request must wait.
 */
export async function lockRequestOf(
  ledger: Ledger,
  { runId }: Principal,
  client: { readonly tokenPrint: string; readonly engineVersion: string },
): Promise<LockRequest> {
  if (runId === undefined) return { ...client, id: ledger.newId(), operation: UNKNOWN_OPERATION, who: '' };
  const operation = (await runsOf(ledger).load(runId)).head.base ? APPLY_OPERATION : PLAN_OPERATION;
  return { ...client, id: `${runId}-${requestPrint(client.tokenPrint, operation)}`, operation, who: '' };
}

/**
 * An engine either waits for a lock and shows nothing of its holder, or shows our text and gives up. This is the error
 * to show, where waiting is no use or forcing would do harm.
 */
export async function lastingConflict(
  ledger: Ledger,
  error: StateLockedError,
): Promise<LedgerError | undefined> {
  const { runId, operation, note } = error.lock;
  const told = (remedy: string): LedgerError =>
    new LedgerError('conflict', 'lock_stays', error.message, { remedy });
  if (operation === MANUAL_OPERATION)
    return told(`${note ? `The reason: ${(await ledger.vaults.get(note)).toString()} ` : ''}${error.remedy}`);
  const run = runId === undefined ? undefined : await runsOf(ledger).load(runId);
  return run && runStatus(run.head, ledger.clock()) !== 'running'
    ? told(await explainRunLock(ledger, run.id))
    : undefined;
}
