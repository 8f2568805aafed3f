import { isRFC3339 } from 'class-validator';
import { optional, text, type Field, type ValuesOf } from '#contract';
import { LedgerError } from '#core';
import { UnseenDoubtsError } from '#features/recovery';
import { explainRunLock } from '#features/runs';
import { StateLockedError, type LockRequest, type UnlockRequest } from '#features/states';
import type { Ledger } from '#store';
import { validated } from '../http/validation.js';

const label = (description: string): Field<string | undefined> =>
  optional(text(description, { maxLength: 512 }));

/** The engine's lock info. A force-unlock fills in `ID` at most. */
const LOCK_INFO = {
  ID: label('Chosen by the client.'),
  Operation: label('Such as OperationTypeApply.'),
  Info: optional(text('A note.', { maxLength: 8192 })),
  Who: label('user@host.'),
  Version: label("The engine's version."),
  Created: label('When the client asked for the lock.'),
  Path: optional(text('Unused by the http backend.')),
};

type LockInfo = ValuesOf<typeof LOCK_INFO>;

/** A later engine may add fields, and must still be able to lock. */
const readLockInfo = (body: unknown): LockInfo => validated(LOCK_INFO, body, 'drop');

export function lockRequestOf(body: unknown): LockRequest {
  const info = readLockInfo(body);
  if (!info.ID) {
    throw new LedgerError('invalid', 'bad_lock', 'The lock info has no ID.', { remedy: 'Send a unique ID.' });
  }
  return {
    id: info.ID,
    operation: info.Operation ?? '',
    who: info.Who ?? '',
    engineVersion: info.Version ?? '',
    // The engine drops the whole answer to a conflict if it cannot parse this.
    created: isRFC3339(info.Created) ? info.Created : undefined,
    note: info.Info,
  };
}

/** An ordinary unlock repeats the whole lock info. Forcing, Terraform sends none and OpenTofu only the ID. */
export function unlockRequestOf(body: unknown): UnlockRequest {
  const { ID, Operation, Who } = readLockInfo(body);
  return { lockId: ID || undefined, force: !ID || !(Operation || Who) };
}

/** The answer to a conflict: the only text from a server that the engine ever shows. Any other error is thrown on. */
export async function lockInfoOfConflict(ledger: Ledger, state: string, error: unknown): Promise<LockInfo> {
  // Lock info without an ID makes the engine show it and stop waiting.
  const isForGood =
    error instanceof LedgerError && ['state_mirrored', 'name_bound', 'state_protected'].includes(error.code);
  if (error instanceof UnseenDoubtsError || isForGood)
    return {
      ID: '',
      Info: `${error.message} ${error.remedy}`,
      Path: state,
      Created: ledger.clock().toISOString(),
    };
  if (!(error instanceof StateLockedError)) throw error;
  const { lock } = error;
  const note = lock.runId
    ? await explainRunLock(ledger, lock.runId)
    : lock.note && (await ledger.vaults.get(lock.note)).toString();
  return {
    ID: lock.id,
    Operation: lock.operation,
    Info: note ?? '',
    // The engine has one field for both. The name that was proved comes first.
    Who: lock.who && lock.who !== lock.actor ? `${lock.actor} (${lock.who})` : lock.actor,
    Version: lock.engineVersion,
    Created: lock.created ?? lock.acquiredAt,
    Path: state,
  };
}
