import { LedgerError, type KeyId } from '#core';

export function payloadDamaged(key: KeyId, what: string): LedgerError {
  return new LedgerError('internal', 'payload_damaged', `${what} under key ${key} is missing or damaged.`, {
    remedy: 'Run tfledger verify to find the damage, and restore the store from a backup.',
  });
}
