import { LedgerError } from '#core';
import { MAX_APPEND_BYTES, type NewRecord, type StreamRange } from './port.js';

// Stores keep an id as 16 bytes and the chain covers its text, so only one spelling survives.
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A page of the log ends once it holds this much data, whatever its limit. */
export const MAX_PAGE_BYTES = 4 * 1024 * 1024;

export function checkAppend(stream: string, records: readonly NewRecord[]): void {
  if (!records.every((record) => UUID.test(record.id))) {
    throw new TypeError(`A record for ${stream} has an id that is not a lower-case UUID.`);
  }
  const bytes = records.reduce((sum, record) => sum + record.data.length, 0);
  if (bytes > MAX_APPEND_BYTES) {
    throw new LedgerError(
      'too-large',
      'append_too_large',
      `An append to ${stream} holds ${bytes} bytes, and the limit is ${MAX_APPEND_BYTES}.`,
    );
  }
}

/** Whether `records` repeats an append, given the ids already stored at the revisions it would take. */
export function isRepeat(records: readonly NewRecord[], storedIds: readonly string[]): boolean {
  return records.every((record, index) => record.id === storedIds[index]);
}

export function firstRevision(range: StreamRange): number {
  return range.from ?? (range.direction === 'forwards' ? 0 : Number.MAX_SAFE_INTEGER);
}
