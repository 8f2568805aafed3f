import { isRFC3339 } from 'class-validator';
import { LedgerError } from '#core';
import type { HeldLock } from '#domain';
import type { LockRequest } from '#ledger';
import { Text } from '../http/validation.js';

const LABEL = { optional: true, maxLength: 512 };

/** The engine's lock info. A force-unlock fills in `ID` at most. */
export class LockInfoDto {
  @Text('Chosen by the client.', LABEL)
  readonly ID?: string;

  @Text('Such as OperationTypeApply.', LABEL)
  readonly Operation?: string;

  @Text('A note.', { optional: true, maxLength: 8192 })
  readonly Info?: string;

  @Text('user@host.', LABEL)
  readonly Who?: string;

  @Text("The engine's version.", LABEL)
  readonly Version?: string;

  @Text('When the client asked for the lock.', LABEL)
  readonly Created?: string;

  @Text('Unused by the http backend.', { optional: true })
  readonly Path?: string;
}

export function lockRequestOf(info: LockInfoDto): LockRequest {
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

/** The answer to a conflict: the only text from a server that the engine ever shows. */
export function lockInfoOf(state: string, lock: HeldLock, note: string | undefined): Required<LockInfoDto> {
  return {
    ID: lock.id,
    Operation: lock.operation,
    Info: note ?? '',
    Who: lock.who,
    Version: lock.engineVersion,
    Created: lock.created ?? lock.acquiredAt,
    Path: state,
  };
}
