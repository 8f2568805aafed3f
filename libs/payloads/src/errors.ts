import { LedgerError } from '#core';
import type { KeyId } from '#domain';

export function payloadDamaged(key: KeyId, what: string): LedgerError {
  return new LedgerError('internal', 'payload_damaged', `${what} under key ${key} is missing or damaged.`, {
    remedy: 'Run tfledger verify to find the damage, and restore the store from a backup.',
  });
}
