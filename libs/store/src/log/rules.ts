import { LedgerError } from '#core';
import { wrongRevision } from './errors.js';
import {
  MAX_APPEND_BYTES,
  type LogPage,
  type LogRange,
  type NewRecord,
  type Position,
  type StoredRecord,
  type StreamRange,
} from './port.js';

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

/** An append at a stale revision succeeds only if `stored`, the records that follow that revision, are its own. */
export function checkRepeat(
  stream: string,
  expectedRevision: number,
  records: readonly NewRecord[],
  stored: readonly StoredRecord[],
): void {
  if (records.some(({ id }, index) => id !== stored[index]?.id))
    throw wrongRevision(stream, expectedRevision);
}

export function firstRevision(range: StreamRange): number {
  return range.from ?? (range.direction === 'forwards' ? 0 : Number.MAX_SAFE_INTEGER);
}

/** Takes one page from `candidates`, which were read in one snapshot with `end`, the log's last position. */
export function takePage(candidates: Iterable<StoredRecord>, range: LogRange, end: Position): LogPage {
  const records: StoredRecord[] = [];
  let bytes = 0;
  for (const record of candidates) {
    records.push(record);
    bytes += record.data.length;
    if (records.length >= range.limit || bytes >= MAX_PAGE_BYTES) {
      return { records, next: record.position, atEnd: record.position === end };
    }
  }
  return { records, next: end > range.after ? end : range.after, atEnd: true };
}
