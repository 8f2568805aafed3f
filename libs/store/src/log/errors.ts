import { LedgerError, messageOf } from '#core';

/** The layout of tables and streams that this release reads and writes, on every store. */
export const STORE_FORMAT = 1;

export function wrongRevision(stream: string, expected: number): LedgerError {
  return new LedgerError('conflict', 'wrong_revision', `Stream ${stream} is not at revision ${expected}.`, {
    remedy: 'Another change came first. Try again.',
  });
}

export function storeUnavailable(store: string, cause: unknown): LedgerError {
  // A host with several addresses fails with one error for each, under an empty message.
  const reason: unknown = cause instanceof AggregateError ? cause.errors[0] : cause;
  return new LedgerError(
    'unavailable',
    'store_unavailable',
    `${store} is unavailable: ${messageOf(reason)}`,
    {
      remedy: 'Check that the store can be reached, accepts these credentials and has free disk space.',
      cause,
    },
  );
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

/** A store's URL may hold a password, and parsers quote their input, so neither it nor a cause is kept. */
export function invalidStoreUrl(problem: string): LedgerError {
  return new LedgerError('invalid', 'invalid_store_url', `TFLEDGER_STORE ${problem}.`, {
    remedy:
      'Use postgres://USER:PASSWORD@HOST:5432/DATABASE or esdb://USER:PASSWORD@HOST:2113, with special characters in the password percent-encoded. Leave it unset for SQLite in the data directory.',
  });
}
