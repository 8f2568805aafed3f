import { hasCode, LedgerError } from '#core';
import { codeOf, isCorruption } from '../sqlite-files.js';

/** Whether the fault lies with the machine or the store and not with a state, so that it sets none aside. */
export function isEnvironmental(error: unknown): boolean {
  if (error instanceof LedgerError) return error.kind === 'unavailable' || hasCode(error, 'store_damaged');
  return (
    isCorruption(error) ||
    /^(SQLITE_(FULL|IOERR|BUSY|NOMEM|READONLY|CANTOPEN)|ENOSPC|EMFILE)/.test(codeOf(error))
  );
}

/** Only a LedgerError's text is known to be free of secrets. */
export function reasonOf(error: unknown, consumer: string): string {
  return error instanceof LedgerError ? error.message : `The ${consumer} met an error in one of its events.`;
}
