import { LedgerError, messageOf } from '#core';

/** The layout of tables and streams that this release reads and writes, on every store. */
export const STORE_FORMAT = 1;

export function wrongRevision(stream: string, expected: number): LedgerError {
  return new LedgerError('conflict', 'wrong_revision', `Stream ${stream} is not at revision ${expected}.`, {
    remedy: 'Another change came first. Try again.',
  });
}

export function storeUnavailable(store: string, cause: unknown): LedgerError {
  return new LedgerError('unavailable', 'store_unavailable', `${store} is unavailable: ${messageOf(cause)}`, {
    remedy: 'Check that the store can be reached and has free disk space, then try again.',
    cause,
  });
}

export function checkFormat(store: string, format: number): void {
  if (format <= STORE_FORMAT) return;
  throw new LedgerError(
    'invalid',
    'store_too_new',
    `${store} has store format ${format}, and this tfledger reads formats up to ${STORE_FORMAT}.`,
    { remedy: 'Upgrade tfledger. Nothing was changed.' },
  );
}
